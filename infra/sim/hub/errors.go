package hub

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"unicode/utf8"
)

// refusal is an error as GitHub words it.
type refusal struct {
	status  int
	message string
	details []object
	remarks []string // instead of details
	topic   string   // in the documentation; clients tell a secondary limit by it
}

var (
	errNotFound       = refuse(http.StatusNotFound, "Not Found")
	errBadCredentials = refuse(http.StatusUnauthorized, "Bad credentials")
	errAnonymous      = refuse(http.StatusUnauthorized, "Requires authentication")
	errIntegration    = refuse(http.StatusForbidden, "Resource not accessible by integration")
	errRole           = refuse(http.StatusForbidden, "You do not have permission to do this in this repository.")
	errSuspended      = refuse(http.StatusForbidden, "This installation has been suspended")
	errArchived       = refuse(http.StatusForbidden, "Repository was archived so is read-only.")
)

func refuse(status int, format string, args ...any) error {
	return &refusal{status: status, message: fmt.Sprintf(format, args...)}
}

func unprocessable(format string, args ...any) error {
	return refuse(http.StatusUnprocessableEntity, format, args...)
}

// invalid is a failed validation of one field.
func invalid(resource, field, code string) error {
	return validationFailed(object{"resource": resource, "field": field, "code": code})
}

// invalidBecause is a failed validation whose cause is only in the details.
func invalidBecause(resource, format string, args ...any) error {
	return validationFailed(object{"resource": resource, "code": "custom", "message": fmt.Sprintf(format, args...)})
}

func validationFailed(detail object) error {
	return &refusal{status: http.StatusUnprocessableEntity, message: "Validation Failed", details: []object{detail}}
}

func notSupplied(field string) error {
	return unprocessable("Invalid request.\n\n%q wasn't supplied.", field)
}

const (
	maxTitle = 256
	maxBody  = 65536
)

func checkLength(resource, field, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return invalidBecause(resource, "%s is too long (maximum is %d characters)", field, limit)
	}
	return nil
}

// asRefusal treats any other error as the hub's own failure.
func asRefusal(err error) *refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	return &refusal{status: http.StatusInternalServerError, message: err.Error()}
}

func (r *refusal) Error() string { return r.message }

func (r *refusal) json() object {
	body := object{"message": r.message, "documentation_url": "https://docs.github.com/rest" + r.topic, "status": strconv.Itoa(r.status)}
	if r.details != nil {
		body["errors"] = r.details
	}
	if r.remarks != nil {
		body["errors"] = r.remarks
	}
	return body
}
