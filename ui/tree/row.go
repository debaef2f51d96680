// Package tree is the Fleet view: a snapshot as rows that are folded, filtered and sorted.
package tree

import (
	"slices"

	"fleettop/fleet"
)

// Row is one line of the tree: a node, or a Group that stands for its ended children.
type Row struct {
	fleet.Node
	Group    *Group
	Parent   *Row
	Depth    int
	Last     bool // among its siblings
	Foldable bool
	Folded   bool
	Context  bool // it fails the filter, and is listed for a descendant that passes
	Warnings []*fleet.Warning

	children []*Row
	live     bool // it, or something under it, has not ended
	pinned   bool // it, or something under it, is kept out of groups
}

// Group sums up ended siblings and everything under them.
type Group struct {
	Spend  fleet.Spend
	Counts map[string]int // by status
}

// rowKey names a row from one snapshot to the next.
type rowKey struct {
	fleet.Ref
	group bool
}

func (r *Row) key() rowKey { return rowKey{r.Ref(), r.Group != nil} }

// nodeSet is by id, which is quicker to look up for every row than a whole Ref.
type nodeSet map[string][]fleet.Ref

func (s nodeSet) add(ref fleet.Ref) {
	if !slices.Contains(s[ref.ID], ref) {
		s[ref.ID] = append(s[ref.ID], ref)
	}
}

func (s nodeSet) has(node fleet.Node) bool {
	refs := s[node.ID()]
	return refs != nil && slices.Contains(refs, node.Ref())
}
