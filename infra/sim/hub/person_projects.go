package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// inspect selects fields of an issue or a pull request with GraphQL.
func (p *Person) inspect(repo string, number int, selection string, out any) error {
	owner, name, _ := strings.Cut(repo, "/")
	var data struct{ Repository struct{ Topic any } }
	data.Repository.Topic = out
	return p.GraphQL(
		`query($owner:String!,$name:String!,$n:Int!){repository(owner:$owner,name:$name){topic:issueOrPullRequest(number:$n){`+selection+`}}}`,
		object{"owner": owner, "name": name, "n": number}, &data)
}

func (p *Person) mutate(name string, input object) error {
	inputType := strings.ToUpper(name[:1]) + name[1:] + "Input"
	return p.GraphQL(fmt.Sprintf(`mutation($input:%s!){%s(input:$input){clientMutationId}}`, inputType, name), object{"input": input}, nil)
}

// ProjectItem is an issue as it shows in a project.
type ProjectItem struct {
	Project  int // its number
	Archived bool
	// Values are by field name; a single select gives its option's name.
	Values map[string]string
}

type projectEntry struct {
	ID         string
	IsArchived bool
	Project    struct {
		ID     string
		Number int
		Fields struct {
			Nodes []struct {
				ID, Name string
				Options  []struct{ ID, Name string }
			}
		}
	}
	FieldValues struct {
		Nodes []struct {
			Field            struct{ Name string }
			Name, Text, Date string
			Number           json.Number
		}
	}
}

const entrySelection = `... on Issue{` + itemsSelection + `} ... on PullRequest{` + itemsSelection + `}`

const itemsSelection = `projectItems(first:100){nodes{id isArchived
	project{id number fields(first:100){nodes{... on ProjectV2SingleSelectField{id name options{id name}}}}}
	fieldValues(first:100){nodes{
		... on ProjectV2ItemFieldValueCommon{field{... on ProjectV2FieldCommon{name}}}
		... on ProjectV2ItemFieldSingleSelectValue{name} ... on ProjectV2ItemFieldTextValue{text}
		... on ProjectV2ItemFieldDateValue{date} ... on ProjectV2ItemFieldNumberValue{number}}}}}`

func (p *Person) projectEntries(repo string, number int) ([]projectEntry, error) {
	var found struct {
		ProjectItems struct{ Nodes []projectEntry }
	}
	err := p.inspect(repo, number, entrySelection, &found)
	return found.ProjectItems.Nodes, err
}

// ProjectItems lists the items of an issue or a pull request, one for each project that has it.
func (p *Person) ProjectItems(repo string, number int) ([]ProjectItem, error) {
	entries, err := p.projectEntries(repo, number)
	return each(entries, func(e projectEntry) ProjectItem {
		values := map[string]string{}
		for _, v := range e.FieldValues.Nodes {
			values[v.Field.Name] = cmp.Or(v.Name, v.Text, v.Date, v.Number.String())
		}
		return ProjectItem{e.Project.Number, e.IsArchived, values}
	}), err
}

// Drag moves an issue to a column, in the first project whose single-select field has it.
func (p *Person) Drag(repo string, number int, field, column string) error {
	entries, err := p.projectEntries(repo, number)
	if err != nil {
		return err
	}
	for _, e := range entries {
		for _, f := range e.Project.Fields.Nodes {
			for _, o := range f.Options {
				if f.Name == field && o.Name == column {
					return p.mutate("updateProjectV2ItemFieldValue",
						object{"projectId": e.Project.ID, "itemId": e.ID, "fieldId": f.ID, "value": object{"singleSelectOptionId": o.ID}})
				}
			}
		}
	}
	return fmt.Errorf("%s#%d is in no project whose field %q has %q", repo, number, field, column)
}

// CreateProject makes a project in an organisation and returns its number.
func (p *Person) CreateProject(org, title string) (int, error) {
	var data struct {
		Organization    struct{ ID string }
		CreateProjectV2 struct{ ProjectV2 struct{ Number int } }
	}
	if err := p.GraphQL(`query($login:String!){organization(login:$login){id}}`, object{"login": org}, &data); err != nil {
		return 0, err
	}
	err := p.GraphQL(`mutation($id:ID!,$title:String!){createProjectV2(input:{ownerId:$id,title:$title}){projectV2{number}}}`,
		object{"id": data.Organization.ID, "title": title}, &data)
	return data.CreateProjectV2.ProjectV2.Number, err
}
