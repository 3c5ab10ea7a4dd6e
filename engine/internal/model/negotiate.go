package model

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"agent/reins/store/journal"
)

// noSchema is the lesson of a server that will not hold a reply to a schema.
const noSchema = "no schema"

// schemaLesson is what a refusal of the request's schema teaches. A server may refuse one only beside tools.
func (r request) schemaLesson() string {
	if len(r.tools) > 0 {
		return noSchema + " beside tools"
	}
	return noSchema
}

// negotiate sends r, and answers a refusal at once with each change that might mend it.
// A change that leaves the refusal as it was is dropped; the others are kept if a reply comes in the end.
func (x exchange) negotiate(ctx context.Context, r request) (journal.Reply, error) {
	m := x.model
	r = r.minding(m.lessons.all()...)
	reply, err := x.send(ctx, r.reshaped())
	for changes := m.changesFor(r, err); len(changes) > 0; {
		changed := r.minding(changes[0]...)
		answer, again := x.send(ctx, changed.reshaped())
		if sameRefusal(err, again) {
			changes = changes[1:]
			continue
		}
		r, reply, err = changed, answer, again
		changes = m.changesFor(r, err)
	}
	if err == nil {
		m.lessons.add(r.lessons...)
		m.lessons.save()
	}
	return reply, err
}

// changesFor returns the lessons to try after err: each suspect alone, and then all of them.
func (m *Model) changesFor(r request, err error) [][]string {
	f, ok := asRefusal(err)
	if !ok {
		return nil
	}
	suspects := suspects(r, m.server.wire.optional(r), f)
	changes := slices.Collect(slices.Chunk(suspects, 1))
	if len(suspects) > 1 {
		changes = append(changes, suspects)
	}
	return changes
}

// suspects returns the lessons that a refusal may hold, likeliest first. Each would change what is sent.
func suspects(r request, fields []string, f *fault) (names []string) {
	sent, said := r.reshaped(), f.refusal
	suspect := func(name string, likely bool) {
		if likely && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	suspect(r.schemaLesson(), sent.schema != nil && f.aboutShape() && said.matches(`(\b|_)format\b|schema|grammar|guided|structured|sampler`))
	if !f.objects() {
		return names
	}
	for _, field := range fields {
		suspect(field, mentions(said.body, field) || isThinkSwitch(field) && said.matches(`think`))
	}
	for _, remedy := range remedies {
		suspect(remedy.name, f.aboutShape() && said.matches(remedy.pattern) && !reflect.DeepEqual(r.minding(remedy.name).reshaped().turns, sent.turns))
	}
	// A plain no is worth a try without the parts that the user did not ask for.
	if f.cause.pattern == "" && !f.transient {
		suspect(oddsField, slices.Contains(fields, oddsField))
		suspect(r.schemaLesson(), sent.schema != nil)
		unnamed := len(names) == 0 && said.matches(`extra (input|field)|(unknown|unrecogni.ed|unsupported) (field|param|request arg)`)
		for _, field := range fields {
			suspect(field, unnamed || isThinkSwitch(field) && r.think == "off")
		}
	}
	return names
}

func isThinkSwitch(field string) bool {
	return field == "think" || field == "chat_template_kwargs"
}

// sameRefusal overlooks numbers, since they may be no more than a message's place or a request's ID.
func sameRefusal(a, b error) bool {
	first, firstRefused := asRefusal(a)
	second, secondRefused := asRefusal(b)
	words := func(f *fault) string { return strings.Join(strings.FieldsFunc(f.refusal.said(), unicode.IsDigit), "") }
	return firstRefused && secondRefused && first.refusal.status == second.refusal.status && words(first) == words(second)
}

func (r request) minding(lessons ...string) request {
	r.lessons = slices.Concat(r.lessons, lessons)
	return r
}

// reshaped applies the request's lessons, but for the fields to leave out, which are the wire's business.
func (r request) reshaped() request {
	if slices.Contains(r.lessons, noSchema) || slices.Contains(r.lessons, r.schemaLesson()) {
		r.schema = nil
	}
	for _, remedy := range remedies {
		if slices.Contains(r.lessons, remedy.name) {
			r.turns = remedy.reshape(slices.Clone(r.turns))
		}
	}
	return r
}
