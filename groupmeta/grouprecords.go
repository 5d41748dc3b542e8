package groupmeta

// recordRole is what a record is to its group.
type recordRole uint8

const (
	otherRecord recordRole = iota // Shows only that the group exists.
	classicRecord
	epochRecord
	targetEpochRecord
	memberRecord
	assignmentRecord
	regexRecord
	topologyRecord
)

// groupRecords says, by key type, which type of group a record belongs to.
var groupRecords = [len(recordTypes)]struct {
	groupType GroupType
	role      recordRole
}{
	2: {ClassicGroup, classicRecord},

	3: {ConsumerGroup, epochRecord}, 4: {ConsumerGroup, otherRecord}, 5: {ConsumerGroup, memberRecord},
	6: {ConsumerGroup, targetEpochRecord}, 7: {ConsumerGroup, otherRecord}, 8: {ConsumerGroup, assignmentRecord},
	16: {ConsumerGroup, regexRecord},

	9: {ShareGroup, otherRecord}, 10: {ShareGroup, memberRecord}, 11: {ShareGroup, epochRecord},
	12: {ShareGroup, targetEpochRecord}, 13: {ShareGroup, otherRecord}, 14: {ShareGroup, assignmentRecord},
	15: {ShareGroup, otherRecord},

	17: {StreamsGroup, epochRecord}, 19: {StreamsGroup, memberRecord}, 20: {StreamsGroup, targetEpochRecord},
	21: {StreamsGroup, otherRecord}, 22: {StreamsGroup, assignmentRecord}, 23: {StreamsGroup, topologyRecord},
}

// kept is a copy of the last value under one key. Groups are put together from
// these only when asked for, so the order of their records does not matter and
// a storm of rebalances costs one copy each.
type kept struct {
	keyType KeyType
	data    []byte
}

func (k *kept) set(keyType KeyType, value []byte) {
	k.keyType, k.data = keyType, append(k.data[:0], value...)
}

type group struct {
	id        string
	groupType GroupType
	// simple says that a classic group has no protocol type.
	simple  bool
	classic kept
	*modernGroup
}

// modernGroup is a consumer, share or streams group.
type modernGroup struct {
	epoch, targetEpoch     int32
	validatedTopologyEpoch int32
	members                map[string]*member
	// regexTopics lists what each regular expression resolved to.
	regexTopics map[string][]string
	topology    *topology
}

type member struct {
	id                   string
	metadata, assignment kept
	// left says that the tombstone of its current assignment has been seen.
	left bool
}

// topology is what matters here of a streams group's.
type topology struct {
	epoch int32
	// inputs lists the source and repartition topics of each subtopology.
	inputs map[string][]string
}

// applyToGroup replays the group record that s.key and s.value hold.
func (s *State) applyToGroup(value []byte) (err error) {
	record := groupRecords[s.key.Type]
	g := s.groups[string(s.key.Group)]
	ofThisType := g != nil && g.groupType == record.groupType
	switch {
	case value == nil && (record.role == classicRecord || record.role == epochRecord && (g == nil || g.simple || ofThisType)):
		delete(s.groups, string(s.key.Group))
		s.notifyGroup(GroupRemoved, g)
		return nil
	case ofThisType:
	case value == nil && !s.tombstoneConverts(g):
		return nil
	default:
		// A simple group gives way to any other but a share group.
		taken := g != nil && !g.simple || record.groupType == ShareGroup && (g != nil || s.offsets.hasGroup(s.key.Group))
		if taken && record.role != classicRecord {
			err = ErrGroupConflict
		}
		g = s.addGroup(record.groupType)
	}
	if value == nil {
		g.remove(record.role, &s.key)
	} else {
		s.keep(g, record.role, value)
	}
	s.notifyGroup(GroupUpdated, g)
	return err
}

// tombstoneConverts reports whether the tombstone in s.key turns a simple group
// into an empty one of its own type, as it does in a broker.
func (s *State) tombstoneConverts(g *group) bool {
	// A topology's tombstone is written after its group has gone.
	if record := groupRecords[s.key.Type]; record.groupType == ShareGroup || record.role == topologyRecord {
		return false
	}
	if g != nil {
		return g.simple
	}
	return s.offsets.hasGroup(s.key.Group)
}

func (s *State) addGroup(groupType GroupType) *group {
	g := &group{id: string(s.key.Group), groupType: groupType}
	if groupType != ClassicGroup {
		g.modernGroup = &modernGroup{epoch: 1, targetEpoch: 1, validatedTopologyEpoch: -1, members: map[string]*member{}}
	}
	if s.groups == nil {
		s.groups = map[string]*group{}
	}
	s.groups[g.id] = g
	return g
}

func (s *State) notifyGroup(kind ChangeKind, g *group) {
	if s.OnChange == nil {
		return
	}
	s.change = Change{Kind: kind, ProducerID: NoProducer, Slot: -1, KeyType: s.key.Type, MemberID: string(s.key.MemberID)}
	if g != nil {
		s.change.Group = g.id
	} else {
		s.change.Group = string(s.key.Group)
	}
	if g != nil && !g.simple {
		s.change.GroupType = g.groupType
	} else if ownType := groupRecords[s.key.Type].groupType; ownType != ClassicGroup {
		s.change.GroupType = ownType
	}
	s.OnChange(&s.change)
}

func (g *group) remove(role recordRole, key *Key) {
	switch role {
	case targetEpochRecord:
		g.targetEpoch = -1
	case memberRecord:
		delete(g.members, string(key.MemberID))
	case assignmentRecord:
		if m := g.members[string(key.MemberID)]; m != nil {
			m.assignment.data, m.left = nil, true
		}
	case regexRecord:
		delete(g.regexTopics, string(key.Regex))
	case topologyRecord:
		g.topology = nil
	default:
	}
}

func (g *group) member(id []byte) *member {
	m := g.members[string(id)]
	if m == nil {
		m = &member{id: string(id)}
		g.members[m.id] = m
	}
	return m
}

func (s *State) keep(g *group, role recordRole, value []byte) {
	switch role {
	case memberRecord:
		g.member(s.key.MemberID).metadata.set(s.key.Type, value)
	case assignmentRecord:
		g.member(s.key.MemberID).assignment.set(s.key.Type, value)
	default:
	}
	switch body := s.value.body().(type) {
	case *groupMetadata:
		g.classic.set(s.key.Type, value)
		g.simple = len(body.protocolType) == 0 && len(body.members) == 0
	case *consumerGroupMetadata:
		g.epoch = body.epoch
	case *shareGroupMetadata:
		g.epoch = body.epoch
	case *streamsGroupMetadata:
		g.epoch, g.validatedTopologyEpoch = body.epoch, body.validatedTopologyEpoch
	case *consumerGroupTargetAssignmentMetadata:
		g.targetEpoch = body.assignmentEpoch
	case *shareGroupTargetAssignmentMetadata:
		g.targetEpoch = body.assignmentEpoch
	case *streamsGroupTargetAssignmentMetadata:
		g.targetEpoch = body.assignmentEpoch
	case *consumerGroupRegularExpression:
		if g.regexTopics == nil {
			g.regexTopics = map[string][]string{}
		}
		g.regexTopics[string(s.key.Regex)] = texts(body.topics)
	case *streamsGroupTopology:
		g.topology = body.export()
	case *consumerGroupPartitionMetadata:
		s.learnTopics(body.topics)
	case *shareGroupPartitionMetadata:
		s.learnTopics(body.topics)
	case *shareGroupStatePartitionMetadata:
		for _, topics := range [...][]sharedTopic{body.initializingTopics, body.initializedTopics} {
			for _, topic := range topics {
				learnTopic(s, topic.topicID, topic.topicName)
			}
		}
		for _, topic := range body.deletingTopics {
			learnTopic(s, topic.topicID, topic.topicName)
		}
	}
}

func (s *State) learnTopics(topics []topicMetadata) {
	for _, topic := range topics {
		learnTopic(s, topic.topicID, topic.topicName)
	}
}

func (s *streamsGroupTopology) export() *topology {
	t := &topology{epoch: s.epoch, inputs: map[string][]string{}}
	for _, sub := range s.subtopologies {
		topics := texts(sub.sourceTopics)
		for _, topic := range sub.repartitionSourceTopics {
			topics = append(topics, string(topic.name))
		}
		t.inputs[string(sub.subtopologyID)] = topics
	}
	return t
}

func texts(list [][]byte) []string {
	out := make([]string, len(list))
	for i, text := range list {
		out[i] = string(text)
	}
	return out
}
