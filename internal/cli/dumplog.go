package cli

import (
	"cmp"
	"errors"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/offsetdig/offsetdig/internal/dumplog"
)

const (
	// dumpLogRelease is the Kafka whose tool dump-log stands in for.
	dumpLogRelease = "4.4.0"
	stringDecoder  = "org.apache.kafka.tools.api.StringDecoder"
)

func dumpLogCommand() *command {
	return &command{
		name:    "dump-log",
		usage:   []string{"--files FILE,... [flags]"},
		summary: "Stand in for kafka-dump-log, with its flags and its output",
		description: `It prints .log, .index, .timeindex, .txnindex and .snapshot files of any topic as Kafka ` + dumpLogRelease + `'s
tool does, reads on where that would stop, and never creates or changes a file. The status is 1
if something could not be read. As in Kafka, a bad CRC shows only as "isvalid: false".`,
		examples: []example{
			{"The records of an offsets segment", "offsetdig dump-log --offsets-decoder --files 00000000000000000000.log"},
			{"Check an index against its segment", "offsetdig dump-log --verify-index-only --files 00000000000000000000.index"},
		},
		define:   defineDumpLog,
		takeOver: takeOverDumpLog,
	}
}

// errIncomplete ends a dump that has already said what it could not read.
var errIncomplete = errors.New("incomplete")

// takeOverDumpLog keeps to Kafka's statuses, in which every failure is 1.
func takeOverDumpLog(c *command, s *session, args []string) int {
	flags, _ := c.flags(s)
	err := c.run(s, fromJOpt(flags, args))
	if errors.Is(err, errIncomplete) || s.finish(c.name, err) != statusComplete {
		return statusIncomplete
	}
	return statusComplete
}

// fromJOpt respells arguments for pflag. Kafka's parser takes a single dash too,
// ignores a value given to a switch, and lets a class name be left out.
func fromJOpt(flags *pflag.FlagSet, args []string) (respelled []string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if args[i] == "-" || !strings.HasPrefix(args[i], "-") {
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(args[i][1:], "-"), "=")
		flag, isClass := flags.Lookup(name), strings.HasSuffix(name, "-class")
		switch {
		case name == "h":
			name = "help"
		case flag == nil || flag.NoOptDefVal != "":
		case hasValue:
			name += "=" + value
		case i+1 < len(args) && (!isClass || !strings.HasPrefix(args[i+1], "-")):
			i++
			name += "=" + args[i]
		case isClass:
			name += "="
		}
		respelled = append(respelled, "--"+name)
	}
	return respelled
}

// otherDecoders are Kafka's flags for the other internal topics.
var otherDecoders = []string{"transaction-log-decoder", "cluster-metadata-decoder", "remote-log-metadata-decoder", "share-group-state-decoder"}

func defineDumpLog(flags *pflag.FlagSet, s *session) func([]string) error {
	var options dumplog.Options
	var files, keyClass, valueClass string
	maxBytes, maxMessageSize := int32(dumplog.NoMaxBytes), int32(dumplog.DefaultMaxMessageSize)
	size := decimal[int32](0, dumplog.NoMaxBytes)
	flags.Var(single(&files, "FILE", "", notEmpty), "files", "the files to dump, separated by commas")
	flags.Bool("deep-iteration", false, "add a line for each record")
	flags.Bool("print-data-log", false, "add each record's key and value, as text")
	flags.Bool("offsets-decoder", false, "add each record's key and value, decoded as those of __consumer_offsets")
	flags.BoolVar(&options.SkipRecordMetadata, "skip-record-metadata", false, "show only the key and value on a record's line")
	flags.Var(single(&maxBytes, "N", "", size), "max-bytes", "read only the first N bytes of each .log")
	flags.BoolVar(&options.VerifyIndexOnly, "verify-index-only", false, "check indexes against their .log without listing them")
	flags.BoolVar(&options.IndexSanityCheck, "index-sanity-check", false, "check indexes only as a starting broker does")
	flags.Var(single(&maxMessageSize, "N", "5242880", size), "max-message-size", "the largest batch that an .index may point at")
	flags.Var(single(&keyClass, "CLASS", "", verbatim), "key-decoder-class", "only Kafka's StringDecoder, which is --print-data-log")
	flags.Var(single(&valueClass, "CLASS", "", verbatim), "value-decoder-class", "only Kafka's StringDecoder, which is --print-data-log")
	for _, name := range otherDecoders {
		flags.Bool(name, false, "")
		flags.Lookup(name).Hidden = true
	}
	flags.Bool("version", false, "print the release of Kafka whose output this matches")

	return func([]string) (err error) {
		if flags.Changed("version") {
			return s.print(dumpLogRelease + "\n")
		}
		if files == "" {
			return usagef("no --files given; dump-log takes its files there, separated by commas")
		}
		if options.Depth, err = dumpLogDepth(flags, keyClass, valueClass); err != nil {
			return err
		}
		options.Files = strings.FieldsFunc(files, func(r rune) bool { return r == ',' })
		options.MaxBytes, options.MaxMessageSize, options.Workers = int64(maxBytes), int64(maxMessageSize), s.workers
		options.WorkingDir, _ = syscall.Getwd() // Like Java's, and unlike os.Getwd's, it has no symbolic links.
		complete, err := dumplog.Run(options, s.stdout, s.console.guard(s.console.stderr))
		if err == nil && !complete {
			return errIncomplete
		}
		return err
	}
}

func dumpLogDepth(flags *pflag.FlagSet, classes ...string) (dumplog.Depth, error) {
	if flags.Changed("offsets-decoder") { // In Kafka it wins over every other decoder.
		return dumplog.Decoded, nil
	}
	for _, name := range otherDecoders {
		if flags.Changed(name) {
			return 0, usagef("--%s needs Kafka's own kafka-dump-log: offsetdig decodes only __consumer_offsets, and shows other topics with --print-data-log", name)
		}
	}
	for _, class := range classes {
		if cmp.Or(class, stringDecoder) != stringDecoder {
			return 0, usagef("the decoder class %q needs Kafka's own kafka-dump-log: offsetdig runs no Java, and has only %s built in", class, stringDecoder)
		}
	}
	switch {
	case flags.Changed("print-data-log") || flags.Changed("key-decoder-class") || flags.Changed("value-decoder-class"):
		return dumplog.Contents, nil
	case flags.Changed("deep-iteration"):
		return dumplog.Records, nil
	}
	return dumplog.Batches, nil
}
