// Package awstest deploys template.yaml on loopback: AWS's translator expands
// it, AWS's emulator runs its functions, and moto is SQS and Secrets Manager.
package awstest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

// Stack is the template's resources by logical name, with every reference
// resolved: a Ref is that name, and a GetAtt is NAME.ATTRIBUTE.
type Stack map[string]Resource

// Resource has the properties that the tests look at.
type Resource struct {
	Type       string
	Properties struct {
		Handler, Runtime, Role string
		Architectures          []string
		Timeout                int
		Environment            struct{ Variables map[string]string }
		LoggingConfig          struct{ LogGroup string }
		VpcConfig              *struct{ SubnetIDs []string }

		Policies []struct {
			PolicyDocument struct{ Statement []statement }
		}
		ManagedPolicyArns []string

		FunctionName, EventSourceArn string
		FunctionResponseTypes        []string
		BatchSize                    int32
		Targets                      []struct{ Arn, Input string }
		VisibilityTimeout            int

		SecretString         string
		GenerateSecretString *struct{ PasswordLength int }
	}
}

type statement struct{ Action, Resource []string }

// Grant is one action on one resource.
type Grant struct{ Action, Resource string }

// Grants lists what a function's role allows.
func (s Stack) Grants(function string) (grants []Grant) {
	for _, policy := range s.Role(function).Properties.Policies {
		for _, statement := range policy.PolicyDocument.Statement {
			for _, action := range statement.Action {
				for _, resource := range statement.Resource {
					grants = append(grants, Grant{action, resource})
				}
			}
		}
	}
	return grants
}

// Role is that of a function.
func (s Stack) Role(function string) Resource {
	return s[strings.TrimSuffix(s[function].Properties.Role, ".Arn")]
}

// python runs the interpreter that has moto and aws-sam-translator.
func python(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	moto := testenv.Program(t, "moto_server", "install moto, flask, flask-cors and aws-sam-translator as .ci/run does, and put their bin folder on PATH")
	cmd := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(moto), "python"), args...)
	cmd.Env = environment(t, "http://127.0.0.1:1")
	return cmd
}

const region = "us-east-1"

// environment has dummy keys, and leads nowhere but to an endpoint.
func environment(t testing.TB, endpoint string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AWS_ENDPOINT_URL=" + endpoint, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy", "AWS_REGION=" + region, "AWS_DEFAULT_REGION=" + region,
	}
}

// Template is template.yaml as plain CloudFormation. Its values are any JSON.
type Template struct {
	Parameters map[string]struct{ Default any }
	Conditions map[string]any
	Resources  map[string]map[string]any
	Outputs    map[string]any
}

// Expand runs template.yaml through aws-sam-translator.
func Expand(t testing.TB) (template Template) {
	t.Helper()
	path := filepath.Join(testenv.Root(), "template.yaml")
	_, _ = os.Stat(path) // This makes go test's cache notice a change.
	cmd := python(t, filepath.Join(testenv.Root(), "infra", "aws", "awstest", "expand.py"), path)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(text, &template)
	}
	if err != nil {
		t.Fatalf("expand template.yaml: %v\n%s", err, &complaints)
	}
	return template
}

// Resolve does what CloudFormation would with these parameters, and fails t on
// a reference to anything that does not then exist.
func (template Template) Resolve(t testing.TB, parameters map[string]string) (stack Stack) {
	t.Helper()
	r := resolver{t: t, Template: template, given: parameters}
	resources := map[string]any{}
	for name, resource := range template.Resources {
		if r.exists(name) {
			resources[name] = r.value(resource)
		}
	}
	r.value(template.Outputs)
	text, err := json.Marshal(resources)
	if err == nil {
		err = json.Unmarshal(text, &stack)
	}
	if err != nil {
		t.Fatal(err)
	}
	return stack
}

type resolver struct {
	Template
	t     testing.TB
	given map[string]string
}

func (r resolver) exists(name string) bool {
	resource, declared := r.Resources[name]
	condition, conditional := resource["Condition"].(string)
	return declared && (!conditional || r.holds(condition))
}

func (r resolver) holds(condition string) bool { return r.value(r.Conditions[condition]).(bool) }

func (r resolver) refer(name string) string {
	resource, _, _ := strings.Cut(name, ".")
	if parameter, declared := r.Parameters[name]; declared {
		return cmp.Or(r.given[name], fmt.Sprint(parameter.Default))
	}
	if !r.exists(resource) && !strings.HasPrefix(name, "AWS::") {
		r.t.Errorf("the template refers to %s, which does not exist", name)
	}
	return name
}

const noValue = "AWS::NoValue"

func (r resolver) value(node any) any {
	switch node := node.(type) {
	case []any:
		var items []any
		for _, item := range node {
			if item = r.value(item); item != noValue {
				items = append(items, item)
			}
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for key, field := range node {
			if len(node) == 1 && (key == "Ref" || key == "Condition" || strings.HasPrefix(key, "Fn::")) {
				return r.call(key, field)
			}
			if field = r.value(field); field != noValue {
				fields[key] = field
			}
		}
		return fields
	}
	return node
}

var placeholder = regexp.MustCompile(`\$\{[^}]+\}`)

func (r resolver) call(function string, argument any) any {
	if args, _ := argument.([]any); function == "Fn::If" {
		if r.holds(args[0].(string)) {
			return r.value(args[1])
		}
		return r.value(args[2])
	}
	argument = r.value(argument)
	text, _ := argument.(string)
	args, _ := argument.([]any)
	switch function {
	case "Ref":
		return r.refer(text)
	case "Condition":
		return r.holds(text)
	case "Fn::GetAtt":
		return r.refer(fmt.Sprintf("%s.%s", args...))
	case "Fn::Sub":
		return placeholder.ReplaceAllStringFunc(text, func(name string) string { return r.refer(strings.Trim(name, "${}")) })
	case "Fn::Equals":
		return args[0] == args[1]
	case "Fn::Not":
		return args[0] == false
	case "Fn::Or":
		return slices.Contains(args, true)
	case "Fn::Split":
		return strings.Split(args[1].(string), args[0].(string))
	case "Fn::Select", "Fn::GetAZs":
		return region
	}
	r.t.Fatalf("the template calls %s, which this test does not know", function)
	return nil
}
