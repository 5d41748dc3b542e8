package groupmeta

import (
	"github.com/offsetdig/offsetdig/internal/wire"
)

// protocol is a protocol type whose payloads are understood, or zero.
type protocol uint8

const (
	consumerProtocol protocol = iota + 1
	connectProtocol
	registryProtocol
)

func protocolOf(protocolType []byte) protocol {
	switch string(protocolType) {
	case "consumer":
		return consumerProtocol
	case "connect":
		return connectProtocol
	case "sr":
		return registryProtocol
	}
	return 0
}

// payloadRole says which of a member's two payloads a field is, or is zero.
type payloadRole uint8

const (
	subscriptionRole payloadRole = iota + 1
	assignmentRole
)

// payload is a decoded subscription or assignment of a classic member.
type payload struct {
	// body points at one of the structs below, or is nil if there is nothing to decode.
	body            body
	version, layout int16

	cursor             wire.Cursor
	subscription       consumerSubscription
	assignment         consumerAssignment
	worker             connectWorker
	workerAssignment   connectAssignment
	registry           registryMember
	registryAssignment registryAssignment
}

func (p *payload) decode(protocol protocol, role payloadRole, data []byte) error {
	p.body = nil
	if protocol == 0 || len(data) == 0 { // A member that the leader left out gets an empty assignment.
		return nil
	}
	part, subscription := "assignment", role == subscriptionRole
	if subscription {
		part = "subscription"
	}
	c := &p.cursor
	c.Reset(data)
	if protocol == registryProtocol {
		p.body = &p.registryAssignment
		if subscription {
			p.body = &p.registry
		}
		p.body.decode(c, 0)
		return failureOf(c, part)
	}
	if p.version = c.Int16("version"); p.version < 0 {
		c.Fail("version", "it is negative")
	}
	start := *c
	try := func(b body, layout int16) bool {
		*c, p.body, p.layout = start, b, layout
		b.decode(c, layout)
		return c.OK()
	}
	switch {
	case protocol == consumerProtocol && subscription:
		// Some clients claim a version whose fields they do not write. The
		// coordinator reads only those of version 0.
		_ = try(&p.subscription, p.version) || try(&p.subscription, 0)
	case protocol == consumerProtocol:
		try(&p.assignment, p.version)
	case subscription:
		try(&p.worker, p.version)
	default:
		const allOptionalFields = 2
		for layout := int16(0); try(&p.workerAssignment, layout) && p.version > 0 && layout < allOptionalFields && c.Remaining() > 0; {
			layout++
		}
	}
	return failureOf(c, part)
}
