package groupmeta_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/offsetdig/offsetdig/groupmeta"
	"github.com/offsetdig/offsetdig/recordbatch"
)

// eachRecord visits the records of a segment that a real broker wrote, markers included.
func eachRecord(t *testing.T, path string, visit func(*recordbatch.Batch, *recordbatch.Record)) {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	reader := recordbatch.NewReader(bytes.NewReader(data), int64(len(data)))
	for batch, err := reader.Next(); !errors.Is(err, io.EOF); batch, err = reader.Next() {
		check(t, err)
		for record, err := range batch.Records() {
			check(t, err)
			visit(batch, record)
		}
	}
}

// tokens lists the names and values of a walk as they would stand in Kafka's JSON.
func tokens(fields iter.Seq[*groupmeta.Field], open func() bool) (out []string) {
	for f := range fields {
		if f.Default {
			continue
		}
		if f.KafkaName != "" {
			out = append(out, f.KafkaName)
		}
		switch payload, ok := f.Payload(); {
		case ok && open():
			out = slices.Concat(out, []string{"{"}, tokens(payload, open)[2:], []string{"}"}) // Without its version.
		case f.Kind == groupmeta.FieldBytes:
			out = append(out, base64.StdEncoding.EncodeToString(f.Bytes))
		case f.Kind == groupmeta.FieldString:
			out = append(out, string(f.Bytes))
		default:
			out = append(out, outline(func(yield func(*groupmeta.Field) bool) {
				yield(&groupmeta.Field{Kind: f.Kind, Int: f.Int, Bytes: f.Bytes})
			}))
		}
	}
	return out
}

func jsonTokens(t *testing.T, text string) (out []string) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); !errors.Is(err, io.EOF); token, err = decoder.Token() {
		if check(t, err); token == nil {
			token = "null"
		}
		out = append(out, fmt.Sprint(token))
	}
	return out
}

// kafkaLines returns the record lines of kafka-dump-log --offsets-decoder, by segment.
func kafkaLines(t *testing.T, path string) map[string][]string {
	t.Helper()
	packed, err := os.ReadFile(path)
	check(t, err)
	text, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	lines, scanner, segment := map[string][]string{}, bufio.NewScanner(text), ""
	for scanner.Buffer(nil, 1<<20); scanner.Scan(); {
		if name, ok := strings.CutPrefix(scanner.Text(), "Dumping "); ok {
			segment = filepath.Join(path, "../..", name)
		} else if strings.HasPrefix(scanner.Text(), "| ") {
			lines[segment] = append(lines[segment], scanner.Text())
		}
	}
	check(t, scanner.Err())
	return lines
}

func keyTokens(k *groupmeta.Key) []string {
	if k.Type.IsOffsetCommit() {
		return []string{string(k.Group), string(k.Topic), fmt.Sprint(k.Partition)}
	} else if k.MemberID == nil && k.Regex == nil {
		return []string{string(k.Group)}
	}
	return []string{string(k.Group), string(k.MemberID) + string(k.Regex)}
}

func TestEveryRecordedValueWalksAsKafkaPrintsIt(t *testing.T) {
	answers, _ := filepath.Glob("../testdata/*/expected/dump-log-decoded.txt.gz")
	var key groupmeta.Key
	var value groupmeta.Value
	seen := map[groupmeta.KeyType]bool{}
	for _, answer := range answers {
		for segment, lines := range kafkaLines(t, answer) {
			eachRecord(t, segment, func(batch *recordbatch.Batch, r *recordbatch.Record) {
				_, line, _ := strings.Cut(lines[0], " key: ")
				if lines = lines[1:]; batch.Control {
					return
				}
				check(t, key.Decode(r.Key))
				if r.Value != nil {
					check(t, value.Decode(key.Type, r.Value))
					seen[key.Type] = true
				}
				if gaveUp := strings.Contains(line, ", skipping."); gaveUp != (key.Type == 9 || r.Value != nil && value.EarlyAccess) {
					t.Fatalf("%s@%d: EarlyAccess is %t for %s", segment, r.Offset, value.EarlyAccess, line)
				} else if gaveUp {
					return
				}
				keyText, valueText, _ := strings.Cut(line, "}} payload: ")
				wantKey := jsonTokens(t, keyText+"}}")
				for i, got := range keyTokens(&key) {
					same(t, line, got, wantKey[6+2*i])
				}
				if r.Value == nil {
					return
				}
				// Kafka opens only the payloads of classic consumers, and not those of kafka-go.
				want, payloads := jsonTokens(t, valueText), 0
				opened := payloadStart.FindAllString(valueText, -1)
				got := tokens(value.Fields(), func() bool {
					payloads++
					return payloads <= len(opened) && strings.HasSuffix(opened[payloads-1], "{")
				})
				if want[2] != fmt.Sprint(value.Version) || !slices.Equal(got, want[5:len(want)-2]) || value.Extra {
					t.Fatalf("%s@%d:\ngot  %q\nwant %q", segment, r.Offset, got, want)
				}
			})
		}
	}
	for keyType := range groupmeta.KeyType(24) {
		if !seen[keyType] && keyType != 18 {
			t.Errorf("no recording has a value of type %d", keyType)
		}
	}
}

var payloadStart = regexp.MustCompile(`"(subscription|assignment)":(\{|"[^"])`)

// replayDir replays one partition directory.
func replayDir(t *testing.T, dir string) *groupmeta.State {
	t.Helper()
	state := new(groupmeta.State)
	segments, _ := filepath.Glob(filepath.Join(dir, "*.log"))
	for _, segment := range segments {
		eachRecord(t, segment, func(batch *recordbatch.Batch, r *recordbatch.Record) {
			if !batch.Control {
				check(t, state.Apply(r.Key, r.Value, r.Offset, batch.ProducerID))
			} else if marker, ok, _ := r.Marker(); ok {
				state.EndTransaction(batch.ProducerID, marker.Commit)
			}
		})
	}
	return state
}

// answer is a line of a broker's offsets.jsonl or groups.jsonl.
type answer struct {
	Group, Topic, Metadata, Type, State string
	Partition                           int32
	Offset                              int64
	Members                             []answeredMember
}

type answeredMember struct {
	ID       string `json:"member_id"`
	ClientID string `json:"client_id"`
	Host     string
}

func readAnswers(t *testing.T, recording string) (lines []string) {
	t.Helper()
	for _, name := range []string{"offsets.jsonl", "groups.jsonl"} {
		data, err := os.ReadFile(filepath.Join(recording, "expected", name))
		check(t, err)
		for line := range bytes.Lines(data) {
			var a answer
			check(t, json.Unmarshal(line, &a))
			lines = append(lines, fmt.Sprint(a))
		}
	}
	return lines
}

func TestReplayGivesTheBrokersAnswers(t *testing.T) {
	// A broker lists these until its next sweep, though they have neither a record nor an offset.
	lingering := map[string]string{"3.9.1-transactions": "refund-sink", "4.4.0-tour": "fraud-watcher", "4.4.0-transactions": "orders-loader"}
	for _, name := range []string{"2.5.1-acl", "3.9.1-clients", "3.9.1-transactions", "4.4.0-codecs", "4.4.0-compacted", "4.4.0-tour", "4.4.0-transactions", "upgrade-0.8.2-to-3.9"} {
		var got []string
		dirs, _ := filepath.Glob("../testdata/" + name + "/logs/__consumer_offsets-*")
		for _, dir := range dirs {
			state := replayDir(t, dir)
			for o := range state.Offsets() {
				got = append(got, fmt.Sprint(answer{Group: o.Group, Topic: o.Topic, Partition: o.Partition, Offset: o.Offset, Metadata: o.Metadata}))
			}
			for g := range state.Groups() {
				a := answer{Group: g.ID, Type: string(g.Type), State: string(g.State)}
				for _, m := range g.Members {
					check(t, m.Err)
					a.Members = append(a.Members, answeredMember{m.ID, m.ClientID, m.Host})
				}
				got = append(got, fmt.Sprint(a))
			}
		}
		if id, ok := lingering[name]; ok {
			got = append(got, fmt.Sprint(answer{Group: id, Type: "classic", State: "Empty"}))
		}
		want := readAnswers(t, "../testdata/"+name)
		for _, line := range slices.Concat(got, want) {
			if inOurs := slices.Contains(got, line); inOurs != slices.Contains(want, line) {
				t.Errorf("%s: ours %t: %s", name, inOurs, line)
			}
		}
	}
}
