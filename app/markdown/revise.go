package markdown

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// Version is what has to be remembered of a text in order to revise it later: a
// digest of each of its blocks, with spaces between them.
type Version string

// VersionOf ignores line endings, blank lines and spaces at the end of a line.
func VersionOf(text string) Version {
	return Version(strings.Join(digests(blocksOf(text)), " "))
}

// Revise brings a text that people may have edited up to date. It finds the
// version that the text was made from, and makes the changes from that one to
// wanted. What people added, changed or removed stays as they left it.
//
// The versions come oldest first. With nothing to change, it returns text itself.
func Revise(text string, versions []Version, wanted string) string {
	r := revision{present: blocksOf(text), wanted: blocksOf(wanted)}
	r.base = closest(versions, digests(r.present))
	r.found = locate(r.base, digests(r.present))
	r.slots = make([][]placed, len(r.present))
	for i, present := range r.present {
		r.slots[i] = []placed{{block: present, wantedAt: absent}}
	}

	kept := align(r.base, digests(r.wanted))
	for i, at := range kept {
		r.keep(i, at)
	}
	// The changes lie between the blocks that are kept, and after the last.
	var from, to int
	for i, at := range append(kept, len(r.wanted)) {
		if at == absent {
			continue
		}
		r.change(stretch{from, i}, stretch{to, at})
		from = i + 1
		to = at + 1
	}
	if !r.changed {
		return text
	}
	return r.String()
}

// absent is the position of a block that is not there.
const absent = -1

// block is a line that is not blank, or a whole fenced code block.
type block struct {
	text string
	// tight is true when no blank line comes before it.
	tight bool
}

func blocksOf(text string) []block {
	var blocks []block
	var tight bool
	for lines := strings.Split(lineEnds.Replace(text), "\n"); len(lines) > 0; {
		size := 1
		if fence := fenceLine.FindStringSubmatch(lines[0]); fence != nil {
			size += 1 + slices.IndexFunc(lines[1:], func(line string) bool { return closes(fence[2], line) })
		}
		blank := strings.TrimSpace(lines[0]) == ""
		if !blank {
			blocks = append(blocks, block{text: strings.Join(lines[:size], "\n"), tight: tight})
		}
		tight = !blank
		lines = lines[size:]
	}
	return blocks
}

func (b block) isRow() bool { return listItem.MatchString(b.text) }

// rowMark starts the digest of a list's row.
const rowMark = "-"

func digests(blocks []block) []string {
	all := make([]string, len(blocks))
	for i, b := range blocks {
		sum := sha256.Sum256([]byte(strings.Join(strings.Fields(b.text), " ")))
		all[i] = base64.RawStdEncoding.EncodeToString(sum[:6])
		if b.isRow() {
			all[i] = rowMark + all[i]
		}
	}
	return all
}

// closest returns the digests of the version that differs least from a text, and
// of those the newest.
func closest(versions []Version, text []string) []string {
	var best []string
	var bestScore int
	for i, version := range versions {
		base := strings.Fields(string(version))
		found := slices.DeleteFunc(locate(base, text), func(at int) bool { return at == absent })
		if score := 2*len(found) - len(base); i == 0 || score >= bestScore {
			best = base
			bestScore = score
		}
	}
	return best
}

// align gives the position in b of each element of a, for a longest common subsequence.
func align(a, b []string) []int {
	// common[i][j] is the length of that of a[i:] and b[j:].
	common := make([][]uint16, len(a)+1)
	common[len(a)] = make([]uint16, len(b)+1)
	for i := range slices.Backward(a) {
		common[i] = make([]uint16, len(b)+1)
		for j := range slices.Backward(b) {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if a[i] == b[j] {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	positions := slices.Repeat([]int{absent}, len(a))
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] == b[j]:
			positions[i] = j
			i++
			j++
		case common[i+1][j] >= common[i][j+1]:
			i++
		default:
			j++
		}
	}
	return positions
}

// locate is align that also finds the blocks that someone has moved.
func locate(base, text []string) []int {
	positions := align(base, text)
	unmatched := slices.Clone(text)
	for _, at := range positions {
		if at != absent {
			unmatched[at] = ""
		}
	}
	for i, at := range positions {
		if at != absent {
			continue
		}
		if moved := slices.Index(unmatched, base[i]); moved >= 0 {
			positions[i] = moved
			unmatched[moved] = ""
		}
	}
	return positions
}

// revision is a text on its way from a base version to the wanted one.
type revision struct {
	present, wanted []block
	base            []string
	// found has the position in present of each block of the base.
	found []int
	// slots has what becomes of each block of present.
	slots   [][]placed
	changed bool
}

// placed is a block of the revised text.
type placed struct {
	block
	// wantedAt is absent for a block that is not in the wanted text.
	wantedAt int
	added    bool
}

// stretch is the blocks from start, up to but not including end.
type stretch struct{ start, end int }

func (s stretch) size() int { return s.end - s.start }

// keep notes where a block of the base is in the wanted text.
func (r *revision) keep(base, wanted int) {
	if at := r.found[base]; at != absent {
		r.slots[at][0].wantedAt = wanted
	}
}

// change puts wanted blocks in the place of the base's.
func (r *revision) change(base, wanted stretch) {
	// Blocks that correspond are taken one by one, so that an edited one is not doubled.
	even := base.size() == wanted.size()
	pair := func(from, to int) bool {
		if !even && (!strings.HasPrefix(r.base[from], rowMark) || !r.wanted[to].isRow()) {
			return false
		}
		r.replace(stretch{from, from + 1}, stretch{to, to + 1})
		return true
	}
	for min(base.size(), wanted.size()) > 0 && pair(base.start, wanted.start) {
		base.start++
		wanted.start++
	}
	for min(base.size(), wanted.size()) > 0 && pair(base.end-1, wanted.end-1) {
		base.end--
		wanted.end--
	}
	switch {
	case base.size() > 0:
		r.replace(base, wanted)
	case wanted.size() > 0:
		r.insert(base.start, wanted)
	}
}

// replace does nothing if people have changed or removed all of the blocks.
func (r *revision) replace(base, wanted stretch) {
	replacement := r.added(wanted)
	for _, at := range r.found[base.start:base.end] {
		if at != absent {
			r.slots[at] = replacement
			r.changed = true
			replacement = nil
		}
	}
}

// insert does nothing if people have changed or removed both neighbours.
func (r *revision) insert(before int, wanted stretch) {
	switch {
	case before < len(r.found) && r.found[before] != absent:
		at := r.found[before]
		r.slots[at] = append(r.added(wanted), r.slots[at]...)
	case before > 0 && r.found[before-1] != absent:
		at := r.found[before-1]
		r.slots[at] = append(r.slots[at], r.added(wanted)...)
	default:
		return
	}
	r.changed = true
}

func (r *revision) added(wanted stretch) []placed {
	var blocks []placed
	for i := wanted.start; i < wanted.end; i++ {
		blocks = append(blocks, placed{block: r.wanted[i], wantedAt: i, added: true})
	}
	return blocks
}

func (r *revision) String() string {
	var lines []string
	all := slices.Concat(r.slots...)
	for i, b := range all {
		if i > 0 && !r.touch(all[i-1], b) {
			lines = append(lines, "")
		}
		lines = append(lines, b.text)
	}
	return strings.Join(lines, "\n")
}

// touch reports whether no blank line goes between two blocks.
func (r *revision) touch(first, second placed) bool {
	if first.wantedAt != absent && second.wantedAt == first.wantedAt+1 {
		return r.wanted[second.wantedAt].tight
	}
	if first.added || second.added {
		return second.tight && first.isRow() && second.isRow()
	}
	return second.tight
}

var (
	fenceLine = regexp.MustCompile("^( *)(```+|~~~+) *([^`]*)$")
	listItem  = regexp.MustCompile(`^( *)(?:[-*+•]|(\d{1,9})[.)]) +(\S.*)$`)
)

func closes(fence, line string) bool {
	bare := strings.TrimSpace(line)
	return strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == ""
}
