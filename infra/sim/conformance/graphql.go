package conformance

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

var loadSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := os.ReadFile(installed(graphQLFile))
	if err != nil {
		return nil, err
	}
	return gqlparser.LoadSchema(&ast.Source{Name: graphQLFile, Input: string(text)})
})

// checkOperation validates the body of a GraphQL request, variables included.
func checkOperation(body string) error {
	github, err := loadSchema()
	if err != nil {
		return err
	}
	var request struct {
		Query, OperationName string
		Variables            map[string]any
	}
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&request); err != nil {
		return err
	}
	document, problems := gqlparser.LoadQueryWithRules(github, request.Query, nil)
	if len(problems) > 0 {
		return problems
	}
	op := document.Operations.ForName(request.OperationName)
	if op == nil {
		return errors.New("names no operation")
	}
	_, err = validator.VariableValues(github, op, request.Variables)
	return err
}
