package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/infra/aws/awstest"
	"github.com/drover/drover/infra/testenv"
)

// That each function uses all of its role, and no more, is seen by running it: TestOnLambda.
func TestTemplateMatchesTheCode(t *testing.T) {
	template := awstest.Expand(t)
	for name, c := range map[string]struct {
		parameters map[string]string
		subnets    []string
	}{
		"Aurora":            {nil, []string{"PrivateSubnetA", "PrivateSubnetB"}},
		"existing database": {map[string]string{"DatabaseUrl": "postgres://db/drover", "PublicUrl": "https://drover.example.com/", "AlarmEmail": "ops@example.com"}, nil},
		"in its own VPC":    {map[string]string{"DatabaseUrl": "postgres://db/drover", "SubnetIds": "subnet-1,subnet-2", "SecurityGroupId": "sg-1"}, []string{"subnet-1", "subnet-2"}},
	} {
		t.Run(name, func(t *testing.T) {
			stack := template.Resolve(t, c.parameters)
			if _, created := stack["Database"]; created != (c.parameters == nil) {
				t.Errorf("Aurora is created: %v", created)
			}
			for function, handler := range map[string]handlerName{awstest.Web: webHandler, awstest.Worker: workerHandler} {
				expectSettings(t, stack[function], handler)
				var subnets []string
				if network := stack[function].Properties.VpcConfig; network != nil {
					subnets = network.SubnetIDs
				}
				if managed := stack.Role(function).Properties.ManagedPolicyArns; !slices.Equal(subnets, c.subnets) || len(managed) != min(len(subnets), 1) {
					t.Errorf("%s is in the subnets %v, with the managed policies %v", function, subnets, managed)
				}
			}
			expectActions(t, stack)
			expectQueue(t, stack)
		})
	}
}

func expectSettings(t *testing.T, function awstest.Resource, handler handlerName) {
	t.Helper()
	properties := function.Properties
	unread := maps.Clone(properties.Environment.Variables)
	unread["_HANDLER"] = properties.Handler
	s, err := readSettings(func(name string) string {
		value, set := unread[name]
		if !set {
			t.Errorf("%s reads %s, which the template does not set", handler, name)
		}
		delete(unread, name)
		return value
	})
	if err != nil || s.handler != handler || len(unread) > 0 {
		t.Errorf("%s starts as %q, leaves %v unread, and says: %v", handler, s.handler, unread, err)
	}
	if properties.Runtime != "provided.al2023" || !slices.Equal(properties.Architectures, []string{"arm64"}) {
		t.Errorf("%s runs on %s, %v", handler, properties.Runtime, properties.Architectures)
	}
}

var sdkCall = regexp.MustCompile(`&(\w+)\.(\w+)Input\{`)

func expectActions(t *testing.T, stack awstest.Stack) {
	t.Helper()
	// Lambda makes these calls itself, under a function's role.
	needed := []string{"logs:CreateLogStream", "logs:PutLogEvents", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"}
	files, _ := filepath.Glob(filepath.Join(testenv.Root(), "infra", "aws", "*.go"))
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, call := range sdkCall.FindAllStringSubmatch(string(source), -1) {
			needed = append(needed, call[1]+":"+call[2])
		}
	}
	var granted []string
	for _, function := range []string{awstest.Web, awstest.Worker} {
		for _, grant := range stack.Grants(function) {
			granted = append(granted, grant.Action)
			logs := stack[function].Properties.LoggingConfig.LogGroup + ".Arn"
			if strings.Contains(grant.Resource, "*") || strings.HasPrefix(grant.Action, "logs:") && grant.Resource != logs {
				t.Errorf("%s is granted %v", function, grant)
			}
		}
	}
	slices.Sort(needed)
	slices.Sort(granted)
	if needed, granted = slices.Compact(needed), slices.Compact(granted); !slices.Equal(needed, granted) {
		t.Errorf("the code needs %v,\nand the roles grant %v", needed, granted)
	}
}

func expectQueue(t *testing.T, stack awstest.Stack) {
	t.Helper()
	mapping, timeout := stack["WorkerMessages"].Properties, stack[awstest.Worker].Properties.Timeout
	if mapping.FunctionName != awstest.Worker || !slices.Contains(mapping.FunctionResponseTypes, "ReportBatchItemFailures") {
		t.Errorf("the queue goes to %s, whose answer is read as %v", mapping.FunctionName, mapping.FunctionResponseTypes)
	}
	if hidden := stack["Queue"].Properties.VisibilityTimeout; hidden <= timeout || timeout < 2*int((passMargin+reportMargin).Seconds()) {
		t.Errorf("the worker has %d seconds, and a message is hidden for %d", timeout, hidden)
	}
}

func TestBadSettingsAreAllNamed(t *testing.T) {
	variables := map[string]string{"_HANDLER": "web", "DROVER_PACE": "15", "DROVER_PUBLIC_URL": "https://example.com/drover", "DROVER_GITHUB_URL": "ftp://x"}
	_, err := readSettings(func(name string) string { return variables[name] })
	for _, name := range []string{"DROVER_QUEUE_URL is not set", `DROVER_PACE is "15"`, "DROVER_PUBLIC_URL", "DROVER_GITHUB_URL"} {
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("the error lacks %q: %v", name, err)
		}
	}
}

func TestOnlyThisBinaryLinksAWS(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../drover").Output()
	if err != nil || strings.Contains(string(packages), "github.com/aws/") {
		t.Errorf("drover links an AWS module, or cannot be listed: %v", err)
	}
}
