package payload

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/contract"
)

var typeName = regexp.MustCompile(`^[^\s/\pC]{1,200}$`)

// Choice is the event that a body is to become.
type Choice struct {
	contract.Event
	// overrules is set where the event was named, and its state beats the body's.
	overrules bool
}

// Choose finds the event of an unwrapped contract that a body is to become. One
// that the contract lacks is added to it. The name may be empty.
func Choose(c *contract.Contract, body gjson.Result, name string) (Choice, error) {
	fallback, err := c.Event(c.DefaultEvent)
	if err != nil {
		return Choice{}, err
	}
	eventType, err := typeOf(c, fallback, body)
	if err != nil {
		return Choice{}, fmt.Errorf("this is not a body from %s: %w; check --contract", c.Title, err)
	}
	switch {
	case name != "" && name != eventType:
		named, err := c.Event(name)
		return Choice{named, eventType != ""}, err
	case eventType == "":
		return Choice{}, fmt.Errorf("a body from %s does not say its type; name it with --event", c.Title)
	default:
		return Choice{Event: match(c, body, eventType, fallback)}, nil
	}
}

func match(c *contract.Contract, body gjson.Result, eventType string, fallback contract.Event) contract.Event {
	usual, err := c.Event(eventType)
	if err != nil {
		return add(c, eventType, fallback)
	}
	statePath := c.Resources[usual.Resource].State
	ofType := slices.DeleteFunc(slices.Clone(c.Events), func(e contract.Event) bool { return e.Type() != eventType })
	state := body.Get(statePath).String()
	inState := slices.DeleteFunc(slices.Clone(ofType), func(e contract.Event) bool { return tree(e).Get(statePath).String() != state })
	switch {
	case len(inState) > 0:
		return slices.MaxFunc(inState, func(a, b contract.Event) int { return likeness(body, tree(a)) - likeness(body, tree(b)) })
	case len(ofType) > 1 && state != "" && tree(ofType[0]).Get(statePath).Raw != tree(ofType[1]).Get(statePath).Raw:
		// The state tells this type's events apart, so a new state is a new event.
		return add(c, eventType+"/payload", usual)
	default:
		return usual
	}
}

func add(c *contract.Contract, name string, model contract.Event) contract.Event {
	model.Name = name
	c.Events = append(c.Events, model)
	return model
}

// typeOf checks that a body has the contract's fields, and reads its type. That
// is empty where the type travels in a header.
func typeOf(c *contract.Contract, model contract.Event, body gjson.Result) (string, error) {
	for _, path := range fieldPaths(c) {
		if value := body.Get(path); value.Type == gjson.Null && tree(model).Get(path).Exists() {
			return "", fmt.Errorf("it has no %q", path)
		}
	}
	prefix, suffix, inBody := strings.Cut(tidy(tree(model).Get(c.Fields.Type).Str), "{{event.type}}")
	if !inBody {
		return "", nil
	}
	written := body.Get(c.Fields.Type)
	eventType, fits := between(written.Str, prefix, suffix)
	if !fits || !typeName.MatchString(eventType) {
		return "", fmt.Errorf("its %q is %.60q, not a type such as %s", c.Fields.Type, written.String(), prefix+model.Type()+suffix)
	}
	return eventType, nil
}

// fieldPaths lists the contract's fields that are in the body.
func fieldPaths(c *contract.Contract) []string {
	return slices.DeleteFunc([]string{c.Fields.EventID, c.Fields.Type, c.Fields.Time, c.Fields.Order}, func(path string) bool {
		return path == "" || strings.HasPrefix(path, "header:")
	})
}

// likeness counts the values that a body shares with an event.
func likeness(body, model gjson.Result) (shared int) {
	if !model.IsObject() {
		if body.Raw == model.Raw {
			return 1
		}
		return 0
	}
	members := body.Map()
	for key, child := range model.ForEach {
		shared += likeness(members[key.Str], child)
	}
	return shared
}
