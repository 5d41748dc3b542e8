package groupmeta

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

func (s *State) describeClassic(out *Group, g *group) {
	record, ok := s.reopen(&g.classic).(*groupMetadata)
	if !ok {
		return
	}
	out.ProtocolType, out.Protocol, out.Leader = string(record.protocolType), string(record.protocol), string(record.leader)
	out.Epoch, out.StateTimestamp = record.generation, record.currentStateTimestamp
	out.Members = slices.Grow(out.Members, len(record.members))
	for i := range record.members {
		stored := &record.members[i]
		m := Member{
			ID: string(stored.memberID), InstanceID: string(stored.groupInstanceID),
			ClientID: string(stored.clientID), Host: string(stored.clientHost), Epoch: record.generation,
		}
		switch protocolOf(record.protocolType) {
		case consumerProtocol:
			s.payload.describeConsumer(&m, stored)
		case connectProtocol:
			s.payload.describeWorker(&m, stored)
		case registryProtocol:
			if s.payload.read(&m, registryProtocol, subscriptionRole, stored.subscription) {
				m.URL = s.payload.registry.url()
			}
		}
		out.State, out.Members = GroupStable, append(out.Members, m)
	}
}

// read decodes a payload of m, and reports whether there is something to take from it.
func (p *payload) read(m *Member, protocol protocol, role payloadRole, data []byte) bool {
	if err := p.decode(protocol, role, data); err != nil {
		m.Err = errors.Join(m.Err, err)
		return false
	}
	return p.body != nil
}

func (p *payload) describeConsumer(m *Member, stored *classicMember) {
	var owned []namedTopic
	if p.read(m, consumerProtocol, subscriptionRole, stored.subscription) {
		m.Subscription, m.RackID = texts(p.subscription.topics), string(p.subscription.rackID)
		owned = p.subscription.ownedPartitions
	}
	if p.read(m, consumerProtocol, assignmentRole, stored.assignment) {
		for _, topic := range p.assignment.assignedPartitions {
			m.Assignment = append(m.Assignment, TopicPartitions{Topic: string(topic.topic), Partitions: topic.partitions})
		}
		m.Assignment = inOrder(m.Assignment)
		m.Revoking = notAssigned(owned, m.Assignment)
	}
}

// notAssigned returns what a cooperative member owned when it joined and must now give up.
func notAssigned(owned []namedTopic, assignment []TopicPartitions) (out []TopicPartitions) {
	for _, topic := range owned {
		var assigned, lost []int32
		name := string(topic.topic)
		if i, ok := slices.BinarySearchFunc(assignment, name, func(t TopicPartitions, name string) int { return strings.Compare(t.Topic, name) }); ok {
			assigned = assignment[i].Partitions
		}
		for _, partition := range topic.partitions {
			if _, kept := slices.BinarySearch(assigned, partition); !kept {
				lost = append(lost, partition)
			}
		}
		if lost != nil {
			out = append(out, TopicPartitions{Topic: name, Partitions: lost})
		}
	}
	return inOrder(out)
}

// describeWorker works out a Connect worker's load. An assignment holds only the
// changes, so they are applied to what the worker said it had when it joined.
func (p *payload) describeWorker(m *Member, stored *classicMember) {
	const theConnectorItself = -1
	load := map[string]map[int32]bool{}
	mark := func(connectors []connectorTasks, running bool) {
		for _, c := range connectors {
			name := string(c.connector)
			if load[name] == nil {
				load[name] = map[int32]bool{}
			}
			for _, task := range c.tasks {
				load[name][task] = running
			}
		}
	}
	if p.read(m, connectProtocol, subscriptionRole, stored.subscription) {
		m.URL = string(p.worker.url)
		if p.read(m, connectProtocol, assignmentRole, p.worker.currentAssignment) {
			mark(p.workerAssignment.assigned, true)
		}
	}
	if p.read(m, connectProtocol, assignmentRole, stored.assignment) {
		mark(p.workerAssignment.assigned, true)
		mark(p.workerAssignment.revoked, false)
	}
	for _, name := range slices.Sorted(maps.Keys(load)) {
		connector := Connector{Name: name, RunsConnector: load[name][theConnectorItself]}
		for _, task := range slices.Sorted(maps.Keys(load[name])) {
			if task != theConnectorItself && load[name][task] {
				connector.Tasks = append(connector.Tasks, task)
			}
		}
		if connector.RunsConnector || len(connector.Tasks) > 0 {
			m.Connectors = append(m.Connectors, connector)
		}
	}
}
