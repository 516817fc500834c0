package site

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v62/github"
)

// onePage is as much of any list as a page shows.
const onePage = "?per_page=100"

type listPage struct {
	Repo   string
	Issues []*github.Issue
}

func (s site) listIssues(w http.ResponseWriter, r *http.Request) error {
	issues, err := list[*github.Issue](s, repoOf(r), "/issues"+onePage+"&state=all")
	if err != nil {
		return err
	}
	return pages.ExecuteTemplate(w, "list", listPage{Repo: repoOf(r), Issues: issues})
}

type formPage struct {
	Repo string
	// Labels are those that the link has asked for, as on GitHub.
	Labels []string
}

func (s site) issueForm(w http.ResponseWriter, r *http.Request) error {
	labels := strings.FieldsFunc(r.FormValue("labels"), func(r rune) bool { return r == ',' })
	return pages.ExecuteTemplate(w, "new", formPage{Repo: repoOf(r), Labels: labels})
}

func (s site) openIssue(w http.ResponseWriter, r *http.Request) error {
	if err := r.ParseForm(); err != nil {
		return err
	}
	number, err := s.visitor.OpenIssue(repoOf(r), r.PostForm.Get("title"), r.PostForm.Get("body"), r.PostForm["label"]...)
	if err != nil {
		return err
	}
	http.Redirect(w, r, fmt.Sprintf("/%s/issues/%d", repoOf(r), number), http.StatusSeeOther)
	return nil
}

// issuePage is that of an issue or a pull request.
type issuePage struct {
	Repo     string
	Issue    *github.Issue
	Comments []*github.IssueComment
	// Unused are the repository's labels that the issue lacks.
	Unused []*github.Label
	// Pull is nil for an issue.
	Pull   *github.PullRequest
	Files  []*github.CommitFile
	Checks []*github.CheckRun
}

func (s site) showIssue(w http.ResponseWriter, r *http.Request) error {
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil {
		return errNoPage
	}
	page := issuePage{Repo: repoOf(r)}
	page.Issue, err = s.visitor.Issue(page.Repo, number)
	if err != nil {
		return err
	}
	page.Comments, err = s.visitor.Comments(page.Repo, number)
	if err != nil {
		return err
	}
	page.Unused, err = list[*github.Label](s, page.Repo, "/labels"+onePage)
	if err != nil {
		return err
	}
	page.Unused = slices.DeleteFunc(page.Unused, func(label *github.Label) bool {
		return slices.ContainsFunc(page.Issue.Labels, func(own *github.Label) bool { return own.GetName() == label.GetName() })
	})
	if page.Issue.IsPullRequest() {
		if err := s.readPull(&page); err != nil {
			return err
		}
	}
	return pages.ExecuteTemplate(w, "issue", page)
}

func (s site) readPull(page *issuePage) (err error) {
	number := page.Issue.GetNumber()
	page.Pull, err = s.visitor.Pull(page.Repo, number)
	if err != nil {
		return err
	}
	page.Checks, err = s.visitor.CheckRuns(page.Repo, page.Pull.GetHead().GetSHA())
	if err != nil {
		return err
	}
	page.Files, err = list[*github.CommitFile](s, page.Repo, fmt.Sprintf("/pulls/%d/files%s", number, onePage))
	return err
}

// act carries out the button that was pressed on an issue's page.
func (s site) act(w http.ResponseWriter, r *http.Request) error {
	repo := repoOf(r)
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil {
		return errNoPage
	}
	switch r.PostFormValue("do") {
	case "comment":
		_, err = s.visitor.Comment(repo, number, r.PostFormValue("body"))
	case "label":
		err = s.visitor.Label(repo, number, r.PostFormValue("label"))
	case "unlabel":
		err = s.visitor.Unlabel(repo, number, r.PostFormValue("label"))
	case "approve":
		err = s.visitor.Approve(repo, number)
	case "merge":
		err = s.visitor.Merge(repo, number, "squash")
	default:
		err = errNoPage
	}
	if err != nil {
		return err
	}
	http.Redirect(w, r, r.URL.Path, http.StatusSeeOther)
	return nil
}

// list reads a repository's labels, issues or the like.
func list[T any](s site, repo, path string) ([]T, error) {
	var items []T
	err := s.visitor.Do(http.MethodGet, "/repos/"+repo+path, nil, &items)
	return items, err
}
