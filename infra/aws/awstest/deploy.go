package awstest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

// The logical names of the functions.
const (
	Web    = "Web"
	Worker = "Worker"
)

// Options describe a deployment.
type Options struct {
	// Binary is the path of drover-lambda.
	Binary     string
	Parameters map[string]string
	// Domain is that of the function URL.
	Domain string
	// WorkerTimeout is in seconds, and zero for the template's.
	WorkerTimeout int
}

// Deployment is a running stack. Its functions have the variables that the
// template gives them, and a call outside their roles fails the test.
type Deployment struct {
	Stack Stack
	// URL stands for the function URL.
	URL *url.URL

	t              testing.TB
	binary, domain string
	moto           *url.URL
	// idle holds each function's instances that are free.
	idle map[string]chan *instance

	mu   sync.Mutex
	used map[string][]Grant
	// failed holds the receipts of the messages that the worker has given back.
	failed []*string
	// delivered holds the body of each message that the worker has been given.
	delivered []string
}

const webInstances = 2

// Deploy starts a stack that lasts until t ends.
func Deploy(t testing.TB, options Options) *Deployment {
	t.Helper()
	d := &Deployment{
		Stack: Expand(t).Resolve(t, options.Parameters), t: t, binary: options.Binary, domain: options.Domain,
		moto: &url.URL{Scheme: "http", Host: freeAddress(t)}, used: map[string][]Grant{},
		idle: map[string]chan *instance{Web: make(chan *instance, webInstances), Worker: make(chan *instance, 1)},
	}
	host, port, _ := net.SplitHostPort(d.moto.Host)
	run(t, "moto", python(t, "-m", "moto.server", "-H", host, "-p", port), d.moto.Host)
	d.create()

	d.ReplaceWeb()
	asWorker := d.gate(Worker)
	d.idle[Worker] <- d.newInstance(Worker, asWorker, cmp.Or(options.WorkerTimeout, d.Stack[Worker].Properties.Timeout))
	var polling sync.WaitGroup
	polling.Go(func() { d.poll(t.Context(), sqs.NewFromConfig(client(asWorker))) })
	t.Cleanup(polling.Wait)

	front := httptest.NewServer(http.HandlerFunc(d.serveURL))
	t.Cleanup(front.Close)
	d.URL = &url.URL{Scheme: "http", Host: front.Listener.Addr().String()}
	return d
}

func client(endpoint string) sdk.Config {
	return sdk.Config{Region: region, BaseEndpoint: &endpoint, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}
}

func (d *Deployment) queues() *sqs.Client { return sqs.NewFromConfig(client(d.moto.String())) }

func (d *Deployment) secrets() *secretsmanager.Client {
	return secretsmanager.NewFromConfig(client(d.moto.String()))
}

func (d *Deployment) create() {
	for name, resource := range d.Stack {
		var err error
		switch properties := resource.Properties; resource.Type {
		case "AWS::SQS::Queue":
			_, err = d.queues().CreateQueue(d.t.Context(), &sqs.CreateQueueInput{
				QueueName: &name, Attributes: map[string]string{"VisibilityTimeout": strconv.Itoa(cmp.Or(properties.VisibilityTimeout, 30))},
			})
		case "AWS::SecretsManager::Secret":
			secret := &secretsmanager.CreateSecretInput{Name: &name}
			if generated := properties.GenerateSecretString; generated != nil {
				secret.SecretString = new((rand.Text() + rand.Text())[:generated.PasswordLength])
			} else if properties.SecretString != "" {
				secret.SecretString = &properties.SecretString
			}
			_, err = d.secrets().CreateSecret(d.t.Context(), secret)
		}
		must(d.t, err)
	}
}

// Secret reads one as the operator.
func (d *Deployment) Secret(name string) string {
	secret, err := d.secrets().GetSecretValue(d.t.Context(), &secretsmanager.GetSecretValueInput{SecretId: &name})
	must(d.t, err)
	return *secret.SecretString
}

// ReplaceWeb makes the next requests cold starts.
func (d *Deployment) ReplaceWeb() {
	if d.URL != nil {
		for range webInstances {
			<-d.idle[Web]
		}
	}
	endpoint := d.gate(Web)
	for range webInstances {
		d.idle[Web] <- d.newInstance(Web, endpoint, d.Stack[Web].Properties.Timeout)
	}
}

// Invoke sends a function an event, once one of its instances is free.
func (d *Deployment) Invoke(ctx context.Context, function string, event []byte) ([]byte, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case free := <-d.idle[function]:
		defer func() { d.idle[function] <- free }()
		// Lambda does not tell a function that its caller has gone.
		return free.invoke(d.t.Context(), event)
	}
}

// gate is IAM: an endpoint that lets a function make the calls that its role allows.
func (d *Deployment) gate(function string) string {
	moto := httputil.NewSingleHostReverseProxy(d.moto)
	moto.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var subject struct{ QueueURL, SecretID string }
		if json.Unmarshal(body, &subject) != nil {
			return // The caller was stopped.
		}
		_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		call := Grant{"secretsmanager:" + operation, subject.SecretID}
		if subject.QueueURL != "" {
			call = Grant{"sqs:" + operation, subject.QueueURL + ".Arn"}
		}
		if !slices.Contains(d.Stack.Grants(function), call) {
			d.t.Errorf("the role of %s does not allow %v", function, call)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		d.mu.Lock()
		d.used[function] = append(d.used[function], call)
		d.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		moto.ServeHTTP(w, r)
	}))
	d.t.Cleanup(server.Close)
	return server.URL
}

// Unused lists what a function's role allows and the function has not done,
// apart from logging, which is Lambda's own doing.
func (d *Deployment) Unused(function string) []Grant {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(d.Stack.Grants(function), func(grant Grant) bool {
		return slices.Contains(d.used[function], grant) || strings.HasPrefix(grant.Action, "logs:")
	})
}
