package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// A scalar is one kind of value: how it is read, and how it is described to
// people and to editors.
type scalar struct {
	want   string
	schema *jsonschema.Schema
	// set returns an error that reads on from the key's name.
	set func(text string, into reflect.Value) error
}

func scalarOf(t reflect.Type, tag reflect.StructTag) scalar {
	switch {
	case t == reflect.TypeFor[Project]():
		return projectScalar()
	case t == reflect.TypeFor[Solve]():
		return solveScalar()
	case t == reflect.TypeFor[Signoff]():
		return signoffScalar()
	case t == reflect.TypeFor[time.Duration]():
		kind, _, _ := bounded("a duration with a unit (90s, 45m, 2h, 7d)", tag, parseDuration)
		kind.schema = &jsonschema.Schema{Type: "string", Pattern: `^(\d+d|(\d+(\.\d+)?(ms|s|m|h))+)$`}
		return kind
	case t == reflect.TypeFor[Dollars]():
		kind, low, high := bounded("an amount of dollars", tag, parseDollars)
		kind.schema = &jsonschema.Schema{Types: []string{"number", "string"}, Pattern: `^\$?\d+(\.\d+)?$`, Minimum: low, Maximum: high}
		return kind
	case t.Kind() == reflect.Int:
		kind, low, high := bounded("a whole number", tag, strconv.Atoi)
		kind.schema = &jsonschema.Schema{Type: "integer", Minimum: low, Maximum: high}
		return kind
	case t.Kind() == reflect.Bool:
		return parsed("true or false", &jsonschema.Schema{Type: "boolean"}, parseBool)
	case t.Kind() == reflect.String && tag.Get("enum") != "":
		return enumScalar(strings.Split(tag.Get("enum"), ","))
	case t.Kind() == reflect.String:
		return textScalar(tag.Get("check"))
	}
	panic("policy: no key can be a " + t.String())
}

// parsed is a scalar whose every failure is that the text is not what it wants.
func parsed[T any](want string, schema *jsonschema.Schema, parse func(string) (T, bool)) scalar {
	return scalar{want, schema, func(text string, into reflect.Value) error {
		value, ok := parse(strings.ToLower(strings.TrimSpace(text)))
		if !ok {
			return fmt.Errorf("must be %s, not %s", want, quote(text))
		}
		into.Set(reflect.ValueOf(value).Convert(into.Type()))
		return nil
	}}
}

// bounded is a quantity within the tag's range, which starts at 0 unless it
// says otherwise. It leaves the schema to its caller.
func bounded[T int | Dollars | time.Duration](want string, tag reflect.StructTag, parse func(string) (T, error)) (kind scalar, low, high *float64) {
	bound := func(text string) *float64 {
		value, err := parse(text)
		if err != nil {
			panic("policy: bad range: " + tag)
		}
		return new(float64(value))
	}
	from, to, _ := strings.Cut(tag.Get("range"), "..")
	from = cmp.Or(from, "0")
	if low = bound(from); to == "" {
		want += " of at least " + from
	} else {
		high, want = bound(to), want+" from "+from+" to "+to
	}
	return parsed(want, nil, func(text string) (T, bool) {
		value, err := parse(text)
		return value, err == nil && float64(value) >= *low && (high == nil || float64(value) <= *high)
	}), low, high
}

func enumScalar(choices []string) scalar {
	schema := &jsonschema.Schema{Type: "string"}
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, choice)
	}
	last := len(choices) - 1
	want := strings.Join(choices[:last], ", ") + " or " + choices[last]
	return parsed(want, schema, func(text string) (string, bool) { return text, slices.Contains(choices, text) })
}

func textScalar(checkName string) scalar {
	check, known := checks[checkName]
	if !known {
		panic("policy: no check is called " + checkName)
	}
	return scalar{"text", &jsonschema.Schema{Type: "string"}, func(text string, into reflect.Value) error {
		if strings.IndexAny(text, "“”‘’„") == 0 {
			return errors.New(`is in curly quotes; use straight ones (")`)
		}
		text, err := check(text)
		if err == nil {
			into.SetString(text)
		}
		return err
	}}
}

func projectScalar() scalar {
	schema := &jsonschema.Schema{Types: []string{"boolean", "integer"}, Minimum: new(1.0)}
	return parsed("true, false or the number of a Project", schema, func(text string) (Project, bool) {
		if on, ok := parseBool(text); ok {
			return Project{Off: !on}, true
		}
		number, err := strconv.ParseInt(text, 10, 32)
		return Project{Number: int(number)}, err == nil && number > 0
	})
}

func parseBool(text string) (value, ok bool) {
	value = slices.Contains([]string{"true", "yes", "on"}, text)
	return value, value || slices.Contains([]string{"false", "no", "off"}, text)
}

func parseDollars(text string) (Dollars, error) {
	var amount float64 // JSON's numbers, unlike Go's, include no NaN or Inf.
	err := json.Unmarshal([]byte(strings.TrimPrefix(text, "$")), &amount)
	return Dollars(amount), err
}

func parseDuration(text string) (time.Duration, error) {
	text = strings.ReplaceAll(text, " ", "")
	count, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	days, err := strconv.ParseUint(count, 10, 64)
	if days > uint64(math.MaxInt64/day) {
		return 0, strconv.ErrRange
	}
	return time.Duration(days) * day, err
}
