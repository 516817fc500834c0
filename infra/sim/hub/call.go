package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// call is one API request, carried out under the hub's lock.
type call struct {
	*Hub
	req       *http.Request
	body      []byte
	who       *principal
	operation *graph.Request // for GraphQL
	asked     []*issue       // the pull requests whose mergeability it has asked for

	path   string
	route  *route
	params map[string]string
	repo   *repo  // that the path names
	issue  *issue // or pull request, that the path names

	project *project // that the path names

	admitted bool // by the rate limits
	status   int
	header   http.Header
}

// withBody adapts a handler that takes the request's JSON.
func withBody[T any](serve func(*call, T) (any, error)) func(*call) (any, error) {
	return func(c *call) (any, error) {
		var in T
		if len(c.body) == 0 {
			return serve(c, in)
		}
		err := json.Unmarshal(c.body, &in)
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, unprocessable("Invalid request.\n\nFor 'properties/%s', a JSON %s is not allowed.", wrong.Field, wrong.Value)
		}
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "Problems parsing JSON")
		}
		return serve(c, in)
	}
}

// number reads a placeholder that the route matched as digits.
func (c *call) number(param string) int64 {
	n, _ := strconv.ParseInt(c.params[param], 10, 64) // too large names nothing
	return n
}

func (c *call) query(name string) string { return c.req.URL.Query().Get(name) }

func (c *call) since() (time.Time, error) {
	if c.query("since") == "" {
		return time.Time{}, nil
	}
	since, err := time.Parse(time.RFC3339, c.query("since"))
	if err != nil {
		return since, unprocessable("The since parameter needs to be in ISO 8601 format: YYYY-MM-DDTHH:MM:SSZ")
	}
	return since, nil
}

// positive reads a query parameter; like GitHub, it ignores nonsense.
func (c *call) positive(name string, fallback int) int {
	n, _ := strconv.ParseInt(c.query(name), 10, 32)
	return cmp.Or(max(int(n), 0), fallback)
}

func (c *call) pageSize() int { return min(c.positive("per_page", 30), 100) }

// link adds to the Link header this request with one parameter changed.
func (c *call) link(rel, param string, value int) {
	query := c.req.URL.Query()
	query.Set(param, strconv.Itoa(value))
	link := fmt.Sprintf("<%s%s?%s>; rel=%q", c.url, c.req.URL.EscapedPath(), query.Encode(), rel)
	c.header.Set("Link", strings.TrimPrefix(c.header.Get("Link")+", "+link, ", "))
}

// page cuts out the page asked for and links to its neighbours.
func page[T any](c *call, items []T) []T {
	size, n := c.pageSize(), c.positive("page", 1)
	if last := (len(items) + size - 1) / size; n < last {
		c.link("next", "page", n+1)
		c.link("last", "page", last)
	}
	if n > 1 {
		c.link("prev", "page", n-1)
		c.link("first", "page", 1)
	}
	return items[min((n-1)*size, len(items)):min(n*size, len(items))]
}

// moved redirects for good. A write gets 307, which keeps its method.
func (c *call) moved(path string) error {
	c.header.Set("Location", strings.TrimSuffix(c.APIURL()+path+"?"+c.req.URL.RawQuery, "?"))
	if c.writes() {
		return refuse(http.StatusTemporaryRedirect, "Moved Permanently")
	}
	return refuse(http.StatusMovedPermanently, "Moved Permanently")
}
