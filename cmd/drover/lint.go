package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
)

// maxLintBytes is past the limit of an issue and of a policy in any encoding,
// so reading no further changes no verdict.
const maxLintBytes = 1 << 20

func newLintCommand() *cobra.Command {
	var asJSON, task bool
	var policyFile string
	cmd := &cobra.Command{
		Use:   "lint FILE",
		Short: "Check an issue's text or a policy, offline",
		Long: `Check an issue's text, or a policy when FILE ends in .yml or .yaml.
FILE - reads an issue from standard input.

Exits 1 if there are problems, and 2 if the check could not be made.`,
		Example: `  drover lint issue.md
  drover lint .github/drover.yml
  gh issue view 12 --json body --jq .body | drover lint -`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := lint(args[0], policyFile, task, cmd.InOrStdin())
			if err != nil {
				return err
			}
			if err := report.write(cmd.OutOrStdout(), asJSON); err != nil {
				return err
			}
			if !report.OK {
				return errReported
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&task, "task", false, "judge the issue as a task, which need list no files")
	cmd.Flags().StringVar(&policyFile, "policy", "", "judge the issue by the policy in `FILE` (default: the checkout's "+policy.Path+")")
	return cmd
}

// lintReport is the JSON of drover lint. A policy's has only ok, problems and any advice.
type lintReport struct {
	OK        bool     `json:"ok"`
	Criteria  []string `json:"criteria,omitzero"`
	Files     []string `json:"files,omitzero"`
	DependsOn []string `json:"depends_on,omitzero"`
	Problems  []string `json:"problems"`
	Advice    []string `json:"advice,omitzero"`
}

func lint(name, policyFile string, task bool, stdin io.Reader) (lintReport, error) {
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".yml" || ext == ".yaml" {
		if policyFile != "" {
			return lintReport{}, fmt.Errorf("--policy is for issues, and %s is a policy", name)
		}
		rules, problems, err := lintPolicy(name)
		return lintReport{OK: len(problems) == 0, Problems: problems, Advice: rules.Advice()}, err
	}
	body, err := readIssueText(name, stdin)
	if err != nil {
		return lintReport{}, err
	}
	if policyFile == "" {
		policyFile = checkoutPolicy(filepath.Dir(name), ".")
	}
	// An invalid policy holds every card, so it is this issue's problem too.
	rules, problems := policy.Default(), []string{}
	if policyFile != "" {
		if rules, problems, err = lintPolicy(policyFile); err != nil {
			return lintReport{}, err
		}
	}
	if task {
		rules.Ready.Require = spec.ForTask(rules.Ready.Require)
	}
	issue := spec.Parse(body)
	problems = append(problems, eachAsString(issue.Problems(rules.Ready.Require), spec.Problem.String)...)
	return lintReport{
		OK:        len(problems) == 0,
		Criteria:  append([]string{}, issue.Criteria...),
		Files:     eachAsString(issue.Files, func(file spec.File) string { return file.Path }),
		DependsOn: eachAsString(issue.DependsOn, spec.Dependency.String),
		Problems:  problems,
		Advice:    append([]string{}, issue.Advice(rules.Ready.Require)...),
	}, nil
}

func lintPolicy(name string) (rules policy.Policy, problems []string, err error) {
	text, err := readLintFile(name)
	if err != nil {
		return rules, nil, err
	}
	rules, err = policy.Parse(policy.File{Name: name, Text: string(text)})
	found, _ := errors.AsType[policy.Errors](err)
	return rules, eachAsString(found, policy.Error.Error), nil
}

// checkoutPolicy returns the policy of the first checkout that encloses one of
// dirs, or "" if it has none.
func checkoutPolicy(dirs ...string) string {
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	for _, start := range dirs {
		dir, err := filepath.Abs(start)
		for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if !exists(filepath.Join(dir, ".git")) {
				continue
			}
			if path := filepath.Join(dir, policy.Path); exists(path) {
				return path
			}
			return ""
		}
	}
	return ""
}

func readIssueText(name string, stdin io.Reader) (string, error) {
	var raw []byte
	var err error
	if name == "-" {
		name = "standard input"
		raw, err = io.ReadAll(io.LimitReader(stdin, maxLintBytes))
	} else {
		raw, err = readLintFile(name)
	}
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil || len(raw) < maxLintBytes && (!utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0) {
		return "", fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	return string(text), nil
}

func readLintFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxLintBytes))
}

func (r lintReport) write(w io.Writer, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(r)
	}
	var out strings.Builder
	for i, criterion := range r.Criteria {
		fmt.Fprintf(&out, "r%d: %s\n", i+1, criterion)
	}
	list := func(label string, items []string) {
		for _, item := range items {
			fmt.Fprintf(&out, "%s: %s\n", label, item)
		}
	}
	list("file", r.Files)
	list("depends on", r.DependsOn)
	list("advice", r.Advice)
	list("problem", r.Problems)
	if r.OK {
		out.WriteString("ok\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// eachAsString never returns nil, which JSON would print as null.
func eachAsString[T any](items []T, format func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return texts
}
