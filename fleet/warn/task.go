package warn

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/cespare/xxhash/v2"
)

// task is a prompt reduced to what tells one task from another. Its sets are sorted hashes.
type task struct {
	words []uint64 // those that carry meaning
	names []uint64 // of those, the ones that look like an item: a path, a number or a proper name
	pairs []uint64 // neighbouring words, which tell a filled-in template from a paraphrase
	sum   uint64   // of all its words, in any order
	whole bool
	like  *task // the first task that asks the same
}

// commonWords say nothing of what a task is about.
var commonWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`the an and or of to in on at by for from with about into as is are be it its
		this that these those what which how you your we our they their all any do does please then also
		find out look up research investigate explore check determine figure gather learn
		report back tell me give summarize summarise summary findings information detail depth thoroughly`) {
		words[word] = true
	}
	return words
})

func newTask(prompt string, whole bool) *task {
	b := &task{whole: whole}
	previous := uint64(0)
	startsSentence := true
	for field := range strings.FieldsSeq(prompt) {
		word := strings.TrimFunc(strings.ReplaceAll(field, "'s", ""), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsNumber(r)
		})
		lower := strings.ToLower(word)
		isName := strings.ContainsAny(word, "0123456789/._:-") || lower != word && !startsSentence ||
			len(word) == 1 && lower != "a"
		isArticle := lower == "a" && field != "a." && field != "a," && !isName
		startsSentence = strings.ContainsAny(field[len(field)-1:], ".!?")
		if word == "" {
			continue
		}
		hash := xxhash.Sum64String(strings.TrimSuffix(lower, "s"))
		b.pairs = append(b.pairs, previous*31+hash)
		b.sum = b.sum + hash
		previous = hash
		if !commonWords()[lower] && !isArticle {
			b.words = append(b.words, hash)
			if isName {
				b.names = append(b.names, hash)
			}
		}
	}
	for _, set := range []*[]uint64{&b.words, &b.names, &b.pairs} {
		slices.Sort(*set)
		*set = slices.Clone(slices.Compact(*set))
	}
	return b
}

func (b *task) meaningful() bool { return len(b.words) >= 2 }

// asksTheSame reports whether two prompts are one task in other words, and not one template
// filled in with two items.
func (b *task) asksTheSame(other *task) bool {
	if !b.whole || !other.whole || shared(b.names, other.words) < len(b.names) ||
		shared(other.names, b.words) < len(other.names) {
		return false
	}
	common := shared(b.words, other.words)
	all := len(b.words) + len(other.words) - common
	return 10*common >= 6*all && !b.sharesTemplate(other)
}

// sharesTemplate reports whether two prompts that differ in meaning run mostly word for word.
func (b *task) sharesTemplate(other *task) bool {
	if b == nil || other == nil {
		return false
	}
	samePairs := shared(b.pairs, other.pairs)
	fewest := min(len(b.pairs), len(other.pairs))
	if slices.Equal(b.words, other.words) && b.whole {
		return b.sum == other.sum && samePairs < fewest // the same items in each other's places
	}
	const pairsPerItem = 2 // one changed word spoils the pair before it and the pair after
	return 2*samePairs >= fewest || samePairs >= fewest-pairsPerItem
}

// shared counts the members of both sorted sets.
func shared(a, b []uint64) int {
	total := 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a = a[1:]
			b = b[1:]
			total = total + 1
		}
	}
	return total
}
