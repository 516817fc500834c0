package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
)

// description is GitHub's OpenAPI document. Parsing all 13 MB would take many
// seconds, so it is only cut into pieces, and each is parsed on first use.
type description struct {
	Paths      map[string]map[string]json.RawMessage `json:"paths"`
	Webhooks   map[string]map[string]json.RawMessage `json:"x-webhooks"`
	Components map[string]map[string]json.RawMessage `json:"components"`

	mu         sync.Mutex
	operations map[string]*operation
	schemas    map[string]*openapi3.Schema
}

var loadDescription = sync.OnceValues(func() (*description, error) {
	data, err := os.ReadFile(installed(restFile))
	if err != nil {
		return nil, err
	}
	d := &description{operations: map[string]*operation{}, schemas: map[string]*openapi3.Schema{}}
	return d, json.Unmarshal(data, d)
})

type operation struct {
	Parameters  []*part          `json:"parameters"`
	RequestBody *part            `json:"requestBody"`
	Responses   map[string]*part `json:"responses"`
}

// part is a parameter, a request body or a response.
type part struct {
	Ref      string  `json:"$ref"`
	Name     string  `json:"name"`
	In       string  `json:"in"`
	Required bool    `json:"required"`
	Schema   *schema `json:"schema"`
	Content  map[string]struct {
		Schema *schema `json:"schema"`
	} `json:"content"`

	compiled *openapi3.Schema // of the parameter, or of the JSON content; may be nil
}

// schema holds the keywords that constrain a value, and leaves the prose behind.
type schema struct {
	Ref        string             `json:"$ref"`
	Type       string             `json:"type"`
	Format     string             `json:"format"`
	Pattern    string             `json:"pattern"`
	Nullable   bool               `json:"nullable"`
	Enum       []any              `json:"enum"`
	Required   []string           `json:"required"`
	Properties map[string]*schema `json:"properties"`
	Additional json.RawMessage    `json:"additionalProperties"`
	Items      *schema            `json:"items"`
	AllOf      []*schema          `json:"allOf"`
	AnyOf      []*schema          `json:"anyOf"`
	OneOf      []*schema          `json:"oneOf"`
	MinLength  uint64             `json:"minLength"`
	MaxLength  *uint64            `json:"maxLength"`
	MinItems   uint64             `json:"minItems"`
	MaxItems   *uint64            `json:"maxItems"`
	Minimum    *float64           `json:"minimum"`
	Maximum    *float64           `json:"maximum"`
}

// findOperation looks up a route, or a webhook by its name.
func findOperation(method, name string) (*operation, error) {
	d, err := loadDescription()
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if op := d.operations[method+name]; op != nil {
		return op, nil
	}
	methods := d.Paths[name]
	if methods == nil {
		methods = d.Webhooks[name]
	}
	source := methods[strings.ToLower(method)]
	if source == nil {
		return nil, errors.New("GitHub describes no such thing")
	}
	op := &operation{RequestBody: &part{}}
	err = json.Unmarshal(source, op)
	parts := append([]*part{op.RequestBody}, op.Parameters...)
	for _, response := range op.Responses {
		parts = append(parts, response)
	}
	for _, p := range parts {
		if p.Ref != "" {
			err = errors.Join(err, d.follow(p.Ref, p))
		}
		if p.Schema == nil {
			p.Schema = p.Content["application/json"].Schema
		}
		if p.Schema != nil {
			p.compiled = d.compile(p.Schema, &err).Value
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read GitHub's description: %w", err)
	}
	d.operations[method+name] = op
	return op, nil
}

func (d *description) follow(ref string, into any) error {
	kind, name, _ := strings.Cut(strings.TrimPrefix(ref, "#/components/"), "/")
	return json.Unmarshal(d.Components[kind][name], into)
}

// compile builds the validator's form of s, adding what goes wrong to failure.
func (d *description) compile(s *schema, failure *error) *openapi3.SchemaRef {
	if s == nil {
		return nil
	}
	if s.Ref != "" {
		if d.schemas[s.Ref] == nil {
			target, shared := &schema{}, &openapi3.Schema{}
			d.schemas[s.Ref] = shared // first, since a schema may contain itself
			*failure = errors.Join(*failure, d.follow(s.Ref, target))
			correct(s.Ref, target)
			*shared = *d.compile(target, failure).Value
		}
		return d.schemas[s.Ref].NewRef()
	}
	list := func(schemas []*schema) (refs openapi3.SchemaRefs) {
		for _, inner := range schemas {
			refs = append(refs, d.compile(inner, failure))
		}
		return refs
	}
	out := &openapi3.Schema{
		Format: s.Format, Pattern: s.Pattern, Nullable: s.Nullable, Enum: s.Enum, Required: s.Required,
		MinLength: s.MinLength, MaxLength: s.MaxLength, MinItems: s.MinItems, MaxItems: s.MaxItems, Min: s.Minimum, Max: s.Maximum,
		Items: d.compile(s.Items, failure), AllOf: list(s.AllOf), Properties: openapi3.Schemas{},
		// GitHub's oneOf alternatives overlap, so that its own examples match several.
		AnyOf: list(append(s.AnyOf, s.OneOf...)),
	}
	if s.Type != "" {
		out.Type = &openapi3.Types{s.Type}
	}
	for name, property := range s.Properties {
		out.Properties[name] = d.compile(property, failure)
	}
	if string(s.Additional) == "false" {
		out.AdditionalProperties.Has = new(false)
	}
	return out.NewRef()
}

// correct mends a place where the description asks for what GitHub never
// sends: an installation's account is a user or an enterprise, not both.
func correct(ref string, s *schema) {
	if account := s.Properties["account"]; account != nil && strings.HasSuffix(ref, "/installation") {
		account.AnyOf, account.AllOf = append(account.AnyOf, account.AllOf...), nil
	}
}
