package groupmeta

// The state of a member that has nothing to revoke or wait for.
const (
	stableConsumer = 0
	stableStreams  = 1
)

func (s *State) describeModern(out *Group, g *group) {
	out.Type, out.ProtocolType, out.Epoch, out.TargetEpoch = g.groupType, string(g.groupType), g.epoch, g.targetEpoch
	reconciled := true
	for _, stored := range g.members {
		m, stable := s.modernMember(g, stored)
		reconciled = reconciled && stable && m.Epoch == g.targetEpoch
		out.Members = append(out.Members, m)
	}
	for _, topics := range g.regexTopics {
		out.Topics = append(out.Topics, topics...)
	}
	if g.topology != nil && len(g.members) > 0 {
		for _, topics := range g.topology.inputs {
			out.Topics = append(out.Topics, topics...)
		}
	}
	switch {
	case len(g.members) == 0:
		out.State = GroupEmpty
	case g.groupType == ShareGroup:
		out.State = GroupStable
	case g.groupType == StreamsGroup && (g.topology == nil || g.topology.epoch != g.validatedTopologyEpoch):
		out.State = GroupNotReady
	case g.epoch > g.targetEpoch:
		out.State = GroupAssigning
	case !reconciled:
		out.State = GroupReconciling
	default:
		out.State = GroupStable
	}
}

func (s *State) modernMember(g *group, stored *member) (m Member, stable bool) {
	m.ID = stored.id
	switch r := s.reopen(&stored.metadata).(type) {
	case *consumerGroupMemberMetadata:
		m.InstanceID, m.RackID, m.ClientID, m.Host = string(r.instanceID), string(r.rackID), string(r.clientID), string(r.clientHost)
		m.Subscription, m.Regex = texts(r.subscribedTopicNames), string(r.subscribedTopicRegex)
	case *shareGroupMemberMetadata:
		m.RackID, m.ClientID, m.Host = string(r.rackID), string(r.clientID), string(r.clientHost)
		m.Subscription = texts(r.subscribedTopicNames)
	case *streamsGroupMemberMetadata:
		m.InstanceID, m.RackID, m.ClientID, m.Host = string(r.instanceID), string(r.rackID), string(r.clientID), string(r.clientHost)
	}
	switch r := s.reopen(&stored.assignment).(type) {
	case *consumerGroupCurrentMemberAssignment:
		m.Epoch, m.Assignment, m.Revoking = r.memberEpoch, s.owned(r.assignedPartitions), s.owned(r.partitionsPendingRevocation)
		if s.value.EarlyAccess { // Stores no state.
			return m, len(r.partitionsPendingRevocation)+len(r.partitionsPendingAssignment) == 0
		}
		return m, r.state == stableConsumer
	case *shareGroupCurrentMemberAssignment:
		for _, topic := range r.assignedPartitions {
			m.Assignment = append(m.Assignment, s.byID(topic.topicID, topic.partitions))
		}
		m.Epoch, m.Assignment = r.memberEpoch, inOrder(m.Assignment)
		return m, true
	case *streamsGroupCurrentMemberAssignment:
		m.Epoch, m.Assignment, m.Revoking = r.memberEpoch, g.topology.inputsOf(r.activeTasks), g.topology.inputsOf(r.activeTasksPendingRevocation)
		return m, r.state == stableStreams
	}
	if stored.left {
		m.Epoch = -1
	}
	return m, g.groupType != StreamsGroup
}

func (s *State) byID(id TopicID, partitions []int32) TopicPartitions {
	return TopicPartitions{Topic: s.topicNames[id], TopicID: id, Partitions: partitions}
}

func (s *State) owned(topics []ownedTopic) (out []TopicPartitions) {
	for _, topic := range topics {
		out = append(out, s.byID(topic.topicID, topic.partitions))
	}
	return inOrder(out)
}

// inputsOf returns the partitions that tasks read. Without a topology that is unknown.
func (t *topology) inputsOf(tasks []ownedTasks) (out []TopicPartitions) {
	if t == nil {
		return nil
	}
	for _, task := range tasks {
		for _, topic := range t.inputs[string(task.subtopologyID)] {
			out = append(out, TopicPartitions{Topic: topic, Partitions: task.partitions})
		}
	}
	return inOrder(out)
}
