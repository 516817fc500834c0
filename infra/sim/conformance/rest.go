package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/drover/drover/infra/sim/hub"
)

func checkRequest(x hub.Exchange) error {
	switch x.Route {
	case hub.GraphQL:
		return checkOperation(x.Body)
	case "":
		return errors.New("the simulator has no such route")
	}
	op, err := findOperation(x.Method, x.Route)
	if err != nil {
		return err
	}
	for name := range x.Query {
		name = strings.TrimSuffix(name, "[]")
		if !slices.ContainsFunc(op.Parameters, func(p *part) bool { return p.In == "query" && p.Name == name }) {
			return fmt.Errorf("request: unknown parameter %q", name)
		}
	}
	for _, p := range op.Parameters {
		text, given := x.Params[p.Name]
		if p.In == "query" {
			text, given = x.Query.Get(p.Name), x.Query.Has(p.Name)
		}
		if given {
			err = checkParameter(p.compiled, text)
		} else if p.Required {
			err = errors.New("is missing")
		}
		if err != nil {
			return fmt.Errorf("request: parameter %q: %w", p.Name, err)
		}
	}
	// The description allows a bare list of labels in its prose, but not in its schema.
	if strings.HasSuffix(x.Route, "{issue_number}/labels") && strings.HasPrefix(x.Body, "[") {
		x.Body = `{"labels":` + x.Body + `}`
	}
	return prefixed("request", checkBody(op.RequestBody, x.Body))
}

func checkParameter(s *openapi3.Schema, text string) error {
	if s.Type.Is("integer") || s.Type.Is("boolean") {
		return validate(s, []byte(text))
	}
	return explain(s.VisitJSON(text))
}

func checkBody(p *part, body string) error {
	switch empty := slices.Contains([]string{"", "null", "{}"}, strings.TrimSpace(body)); {
	case empty && !p.Required:
		return nil
	case p.compiled == nil:
		return errors.New("takes no body")
	}
	// GitHub ignores a field that it does not know, which would hide a misspelling.
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(body), &fields) == nil {
		for name := range fields {
			if !declares(p.compiled, name) {
				return fmt.Errorf("unknown field %q", name)
			}
		}
	}
	return validate(p.compiled, []byte(body))
}

func declares(s *openapi3.Schema, field string) bool {
	return s.Properties[field] != nil ||
		slices.ContainsFunc(slices.Concat(s.AnyOf, s.AllOf), func(inner *openapi3.SchemaRef) bool { return declares(inner.Value, field) })
}

// anyFailure is the body of the failures that GitHub leaves out of most
// operations' descriptions, such as 401.
var anyFailure = openapi3.NewObjectSchema().WithProperty("message", openapi3.NewStringSchema()).WithRequired([]string{"message"})

func checkResponse(x hub.Exchange) error {
	op, err := findOperation(x.Method, x.Route)
	if err != nil {
		return err
	}
	switch p := op.Responses[strconv.Itoa(x.Status)]; {
	case x.Status == http.StatusNotModified, x.Status == http.StatusFound && p != nil:
	case x.Status == http.StatusInternalServerError:
		err = fmt.Errorf("the simulator failed: %s", x.Response)
	case x.Status >= 300 && (p == nil || p.compiled == nil):
		err = validate(anyFailure, x.Response)
	case p == nil:
		err = errors.New("GitHub does not answer with this status")
	case p.compiled == nil && len(x.Response) > 0:
		err = errors.New("should have no body")
	case p.compiled != nil && !strings.HasSuffix(x.ResponseHeader.Get("Content-Type"), ".raw"):
		err = validate(p.compiled, x.Response)
	}
	return prefixed("response "+strconv.Itoa(x.Status), err)
}

func webhookName(d hub.Delivery) string {
	return strings.ReplaceAll(strings.TrimSuffix(d.Event+"-"+d.Action, "-"), "_", "-")
}

func checkDelivery(d hub.Delivery) error {
	op, err := findOperation(http.MethodPost, webhookName(d))
	if err != nil {
		return err
	}
	return validate(op.RequestBody.compiled, d.Payload)
}

func validate(s *openapi3.Schema, document []byte) error {
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		return err
	}
	return explain(s.VisitJSON(value))
}

// explain says where and why, without the validator's dump of the whole schema.
func explain(err error) error {
	e, ok := errors.AsType[*openapi3.SchemaError](err)
	if !ok {
		return err
	}
	reason := e.Reason
	if e.Origin != nil {
		reason = explain(e.Origin).Error()
	}
	return fmt.Errorf("/%s: %s", strings.Join(e.JSONPointer(), "/"), reason)
}

func prefixed(prefix string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", prefix, err)
}
