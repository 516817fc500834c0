package query

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/app/forge"
)

// MaxSearch is the longest text that cards are searched for. A longer one is refused.
//
//drover:limit api characters
const MaxSearch = 600

// Term is one word of a search. A card matches by its title or by its number.
type Term struct {
	// Word is folded. It is empty if titles do not count.
	Word string
	// Number is an issue's or a pull request's, or zero.
	Number int
	// Repos are where the number counts. Without any, it counts everywhere.
	Repos []forge.RepoID
}

// variants are the letters that lower case leaves apart, and the marks that differ
// between a title as it is typed and as GitHub shows it.
var variants = strings.NewReplacer("ß", "ss", "ς", "σ", "ı", "i", "`", "", "‘", "'", "’", "'", "“", `"`, "”", `"`)

// Fold gives the form in which titles are stored and searched. A change to it needs a migration.
func Fold(text string) string { return variants.Replace(strings.ToLower(text)) }

// punctuation may stand around a word without being part of it.
const punctuation = `.,:;!?…"'()[]<>`

func searchWords(text string) []string {
	words := strings.Fields(Fold(text))
	for i, word := range words {
		words[i] = cmp.Or(strings.Trim(word, punctuation), word)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Matches reports whether a text has every word of a search.
func Matches(text, search string) bool {
	folded := Fold(text)
	return !slices.ContainsFunc(searchWords(search), func(word string) bool { return !strings.Contains(folded, word) })
}

var (
	// shortReference is 57, #57, app#57 or acme/app#57.
	shortReference = regexp.MustCompile(`^(?:((?:[\w-]+/)?[\w.-]*)#)?(\d{1,9})$`)
	linkReference  = regexp.MustCompile(`/([\w-]+/[\w.-]+)/(?:issues|pull)/(\d{1,9})(?:[/?#]|$)`)
	// cardLink is the address of a card's page in the console.
	cardLink = regexp.MustCompile(`/cards/([\w-]+/[\w.-]+)/(\d{1,9})(?:[/?#]|$)`)
	// spacedReference is acme/app #57, as it is copied from a board or a card's page.
	spacedReference = regexp.MustCompile(`^\s*([\w-]+/[\w.-]+)[\s/]+#(\d+)\s*$`)
	// tabTitle is how GitHub ends the title of a browser's tab.
	tabTitle = regexp.MustCompile(`(?is)^.* · (?:issue|pull request) #(\d+) · (\S+).*$`)
)

// terms reads a search of the view's boards.
func (v *view) terms(search string) ([]Term, error) {
	if utf8.RuneCountInString(search) > MaxSearch {
		return nil, Invalid.Errorf("text takes up to %d characters", MaxSearch)
	}
	search = tabTitle.ReplaceAllString(search, "$2#$1")
	search = spacedReference.ReplaceAllString(search, "$1#$2")
	var terms []Term
	for _, word := range searchWords(search) {
		terms = append(terms, v.term(word))
	}
	// By itself, #5 asks for that card, and not for titles that mention #57.
	if len(terms) == 1 && terms[0].Number != 0 && strings.ContainsAny(terms[0].Word, "#/") {
		terms[0].Word = ""
	}
	return terms, nil
}

func (v *view) term(word string) Term {
	term := Term{Word: word}
	repo, number := referenceIn(word)
	if number == 0 {
		return term
	}
	for _, b := range v.boards {
		if strings.HasSuffix("/"+b.position(), "/"+repo) {
			term.Repos = append(term.Repos, b.ID)
		}
	}
	if repo == "" || len(term.Repos) > 0 {
		term.Number = number
	}
	return term
}

// referenceIn gives the number zero for a word that names no card.
func referenceIn(word string) (repo string, number int) {
	for _, form := range []*regexp.Regexp{shortReference, linkReference, cardLink} {
		if match := form.FindStringSubmatch(word); match != nil {
			number, _ = strconv.Atoi(match[2]) // It has at most nine digits.
			return match[1], number
		}
	}
	return "", 0
}
