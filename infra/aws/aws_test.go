package aws

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/drover/drover/app/due"
)

type sent struct {
	MessageBody  string
	DelaySeconds int
}

// overheard is a queue, and the last message that was sent to it.
func overheard(t *testing.T) (*Queue, <-chan sent) {
	messages := make(chan sent, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message sent
		_ = json.NewDecoder(r.Body).Decode(&message)
		messages <- message
		_, _ = io.WriteString(w, "{}")
	}))
	t.Cleanup(server.Close)
	absent := filepath.Join(t.TempDir(), "absent")
	for name, value := range map[string]string{
		"HOME": t.TempDir(), "AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent, "AWS_PROFILE": "",
		"AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_SQS": server.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	account, err := Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return account.Queue("queue"), messages
}

// The hints are made by reflection, so a field that JSON would drop fails this.
func TestHintsTravelWhole(t *testing.T) {
	queue, messages := overheard(t)
	for seed := range 30 {
		hint := rapid.Make[due.Hint]().Example(seed)
		if err := queue.Accept(t.Context(), hint); err != nil {
			t.Fatal(err)
		}
		message, err := ReadMessage((<-messages).MessageBody)
		if diff := cmp.Diff([]due.Hint{hint}, message.Hints, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	}
}

func TestAFarWakeUpKeepsItsTime(t *testing.T) {
	queue, messages := overheard(t)
	at := time.Now().Add(time.Hour)
	if err := queue.Wake(t.Context(), at); err != nil {
		t.Fatal(err)
	}
	got := <-messages
	if message, _ := ReadMessage(got.MessageBody); got.DelaySeconds != 900 || !message.At.Equal(at) {
		t.Errorf("sent %+v", got)
	}
}

func TestServeURL(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /echo/{name}", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.SetCookie(w, &http.Cookie{Name: "a", Value: "1"})
		http.SetCookie(w, &http.Cookie{Name: "b", Value: "2"})
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, "%s %s %s %v %s", r.Host, r.PathValue("name"), r.URL.Query().Get("q"), r.Cookies(), body)
	})
	mux.HandleFunc("POST /huge", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, MaxBody+1)) })

	for path, want := range map[string]string{
		"/echo/a%2Fb": "201 drover.invalid a/b x&y [c=3 d=4] plain",
		"/huge":       "500 the answer is over the 4.5 MB",
		"/%zz":        "400 malformed request",
	} {
		event := events.LambdaFunctionURLRequest{
			RawPath: path, RawQueryString: "q=x%26y", Body: "plain", Cookies: []string{"c=3", "d=4"}, Headers: map[string]string{"host": "forged.invalid"},
		}
		event.RequestContext.DomainName, event.RequestContext.HTTP.Method = "drover.invalid", http.MethodPost
		response := ServeURL(t.Context(), mux, event)
		body, _ := base64.StdEncoding.DecodeString(response.Body)
		if got := fmt.Sprintf("%d %s", response.StatusCode, body); !strings.HasPrefix(got, want) {
			t.Errorf("%s answered %q, want %q", path, got, want)
		}
		if response.StatusCode == http.StatusCreated && !slices.Equal(response.Cookies, []string{"a=1", "b=2"}) {
			t.Errorf("the cookies are %q", response.Cookies)
		}
	}
}
