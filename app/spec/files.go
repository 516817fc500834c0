package spec

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// File is a path that an issue expects to change.
type File struct {
	// Path runs from the repository's root, with forward slashes. It may be a
	// pattern, or a folder ending in "/".
	Path string
	// New says that the file does not exist yet.
	New bool
}

var (
	// pathToken matches a code span, a link, a quoted name or a word.
	pathToken = regexp.MustCompile("^(?:\\*{0,2}`+([^`]+)`+\\*{0,2}|\\[([^\\[\\]]+)\\]\\(([^\\[)\\s]*)\\)|[\"“']([^\"“”']+)[\"”']|((?:\\{[^\\s{}]*\\}|[^\\s,;])+))")
	// verb matches what people put in front of a path.
	verb    = regexp.MustCompile(`(?i)^[(\[*]*(new|create|add|modify|update|edit|change|delete|remove)(?: file)?[)\]*:]* `)
	newMark = regexp.MustCompile(`(?i)^[\s*_:–—-]*(?:[(\[](?:new|create|to create|to be created)(?: file| folder| directory)?(?:[,;:][^()\[\]]*)?[)\]]|new(?: file)?(?:$| - ))[*_]*`)
	// joiner matches what stands between two paths.
	joiner    = regexp.MustCompile(`^(?: ?\([^()]*\))?(?: ?[,;] ?(?:and )?| and | & | -> | → | )`)
	noteStart = regexp.MustCompile(`^(?:$|[,;:.]| ?\(| (?:[-–—#]|//))`)
	// spacedPath matches a path with spaces in its last name, as in docs/User Guide.md.
	spacedPath = regexp.MustCompile(`^[^\s,;.]+/[^\s,;./]+(?: [\pL\d][^\s,;./]*){1,3}\.\w+`)
	pathLike   = regexp.MustCompile(`[/\\*]|\.\w|^\.\.$|^[A-Z]\w+file$|^[A-Z]{6,}$`)
	position   = regexp.MustCompile(`(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$`)
	blobURL    = regexp.MustCompile(`^https?://[^/]+/[^/]+/[^/]+/(?:blob|tree)/[^/]+/([^?#]+)`)
	absolute   = regexp.MustCompile(`^(?:/|~/|~$|[A-Za-z]:|\$HOME\b)`)
	// detail matches what an entry says that its bare path does not.
	detail    = regexp.MustCompile(`(?i)://|:\d|#L\d|^\W*(?:delete|remove)\b`)
	upload    = regexp.MustCompile(`^https?://[^/]+/(?:user-attachments|[^/]+/[^/]+/files)/`)
	gitFolder = regexp.MustCompile(`(?i)(?:^|/)(?:\.git|git~1)[. ]*(?:/|$)`)
)

// readFiles takes the paths in a section, and returns what is said about them.
// A section that is more than a list of paths stays in the spec as well.
func (i *Issue) readFiles(s section) (notes []string) {
	good, bad := len(i.Files), len(i.badPaths)
	notes = i.readEntries(s.lines)
	otherCode := slices.ContainsFunc(s.lines, func(l *line) bool { return l.kind == fencedCode && !l.taken })
	if len(i.Files) == good || len(i.badPaths) > bad || otherCode {
		s.leave()
		return nil
	}
	return notes
}

func (i *Issue) readEntries(lines []*line) (notes []string) {
	all := items(lines, func(*item, *line) bool { return false })
	hasList, folders := anyListed(all), map[*item]string{}
	for _, it := range all {
		files, note := pathsIn(it.text)
		switch {
		case !it.listed && (len(files) == 0 || hasList && note != ""):
			continue // Prose around the list.
		case len(files) == 0 && saysNothing(phrase.ReplaceAllString(it.text, "")):
			continue // A dependency that was added to the list.
		case len(files) == 0 && it.parent == nil && !it.nests:
			i.badPaths = append(i.badPaths, Problem{
				cite(it.text) + " is not a path.",
				"Start each entry with a path from the repository's root, in backticks if it has spaces.",
			})
		case len(files) == 0 || note != "" || detail.MatchString(it.text):
			notes = append(notes, "- "+it.text)
		}
		it.take()
		for _, file := range files {
			if folder := folders[it.parent]; !strings.HasPrefix(file.Path, folder) && !absolute.MatchString(file.Path) {
				file.Path = folder + file.Path
			}
			if it.nests && strings.HasSuffix(file.Path, "/") && len(file.Path) <= maxLeadIn {
				folders[it] = file.Path
			}
			i.addFile(file)
		}
	}
	return notes
}

// pathsIn splits an entry into the paths that it starts with and a note.
func pathsIn(entry string) (files []File, note string) {
	isNew := false
	if lead := verb.FindStringSubmatch(entry); lead != nil && !noteStart.MatchString(entry[len(lead[0])-1:]) {
		entry = entry[len(lead[0]):]
		isNew = slices.Contains([]string{"new", "create"}, strings.ToLower(lead[1]))
	}
	for rest, separator := entry, ""; ; {
		name, after, certain := nextPath(rest[len(separator):])
		// A plain word is a path only if it stands alone, like "docs".
		alone := separator != " " && noteStart.MatchString(after) && (after != "" || rest == strings.TrimRight(rest, ".!?"))
		if name == "" || !certain && !alone {
			return files, strings.Trim(rest, " .,;")
		}
		mark := newMark.FindString(after)
		files, rest = append(files, File{name, isNew || mark != ""}), after[len(mark):]
		if separator = joiner.FindString(rest); separator == "" {
			return files, strings.Trim(rest, " .,;")
		}
	}
}

// nextPath reads the first token of text. It is certain to be a path if it is
// marked up or shaped like one.
func nextPath(text string) (name, rest string, certain bool) {
	if spaced := spacedPath.FindString(text); spaced != "" && !strings.ContainsAny(spaced, "`[\"'") {
		return spaced, text[len(spaced):], true
	}
	token := pathToken.FindStringSubmatch(text)
	if token == nil {
		return "", text, false
	}
	rest = text[len(token[0]):]
	code, caption, target, inQuotes, word := token[1], strings.Trim(token[2], "`"), token[3], token[4], token[5]
	switch {
	case blobURL.MatchString(target), upload.MatchString(target), caption != "" && !pathLike.MatchString(caption):
		return target, rest, true
	case word == "":
		return strings.TrimSpace(code + caption + inQuotes), rest, true
	case !words.MatchString(word) && !strings.ContainsAny(word, "./*") || word == "//" || word[0] == '(' && !strings.Contains(word, ")/"):
		return "", text, false
	}
	if bare, ok := strings.CutSuffix(word, ":"); ok {
		word, rest = bare, ":"+rest
	}
	if inner := strings.Trim(word, "*"); word == "**"+inner+"**" && !strings.HasPrefix(inner, "/") {
		word = inner
	}
	if !strings.HasSuffix(word, "..") && word != "." {
		word = strings.TrimSuffix(word, ".")
	}
	return strings.ReplaceAll(word, `\_`, "_"), rest, pathLike.MatchString(word)
}

func (i *Issue) addFile(file File) {
	clean, problem := cleanPath(file.Path)
	position, known := i.positions[clean]
	switch {
	case problem != "":
		i.badPaths = append(i.badPaths, Problem{
			"The path " + cite(file.Path) + " " + problem + ".",
			"Name a file of the repository by its path from the root, such as `src/main.go`.",
		})
	case known:
		i.Files[position].New = i.Files[position].New || file.New
	default:
		i.positions[clean] = len(i.Files)
		i.Files = append(i.Files, File{clean, file.New})
	}
}

// cleanPath returns a path in its one spelling, or what is wrong with it.
func cleanPath(written string) (clean, problem string) {
	if blob := blobURL.FindStringSubmatch(written); blob != nil {
		if unescaped, err := url.PathUnescape(blob[1]); err == nil && len(unescaped) <= maxLeadIn && Visible(unescaped) == squeeze(unescaped) {
			written = unescaped
		}
	}
	written = strings.ReplaceAll(position.ReplaceAllString(written, ""), `\`, "/")
	clean = path.Clean(written)
	switch {
	case strings.Contains(written, "://"):
		return "", "is a web address"
	case absolute.MatchString(written) || absolute.MatchString(clean):
		return "", "is absolute"
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return "", "leads outside the repository"
	case gitFolder.MatchString(clean):
		return "", "is inside git's own folder"
	case strings.HasSuffix(written, "/") && clean != ".":
		return clean + "/", ""
	}
	return clean, ""
}
