package settingsfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"fleettop/internal/plainjson"
)

// member finds a key as JavaScript does: the last of that name wins.
func member(object *hujson.Object, name string) *hujson.Value {
	for i, m := range slices.Backward(object.Members) {
		if keyOf(m) == name {
			return &object.Members[i].Value
		}
	}
	return nil
}

func keyOf(m hujson.ObjectMember) string {
	name, _ := m.Name.Value.(hujson.Literal)
	return name.String()
}

func (f *File) top() *hujson.Object {
	top, _ := f.root.Value.(*hujson.Object) // Open checked it
	return top
}

// section returns the object under a top-level key, or nil if there is none.
func (f *File) section(name string) *hujson.Object {
	if value := member(f.top(), name); value != nil {
		object, _ := value.Value.(*hujson.Object)
		return object
	}
	return nil
}

// needSection is section for a key that is added if it is missing.
func (f *File) needSection(name string) (*hujson.Object, error) {
	if member(f.top(), name) == nil {
		f.addMember(f.top(), 1, name, &hujson.Object{})
	}
	if object := f.section(name); object != nil {
		return object, nil
	}
	return nil, f.refuse(fmt.Sprintf("has a %q that is not an object", name))
}

// lead is the space before an item at a depth.
func (f *File) lead(depth int) hujson.Extra {
	if f.indent == "" {
		return nil
	}
	return hujson.Extra(f.newline + strings.Repeat(f.indent, depth))
}

func (f *File) addMember(object *hujson.Object, depth int, name string, value hujson.ValueTrimmed) {
	if len(object.Members) == 0 {
		object.AfterExtra = f.lead(depth - 1)
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: f.lead(depth), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
}

func (f *File) addElement(array *hujson.Array, depth int, value hujson.ValueTrimmed) {
	if len(array.Elements) == 0 {
		array.AfterExtra = f.lead(depth - 1)
	}
	array.Elements = append(array.Elements, hujson.Value{BeforeExtra: f.lead(depth), Value: value})
}

func removeMember(object *hujson.Object, name string) {
	object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool { return keyOf(m) == name })
	if len(object.Members) == 0 {
		object.AfterExtra = nil
	} else {
		object.Members[len(object.Members)-1].Value.AfterExtra = nil // or hujson writes a trailing comma
	}
}

// formatted turns a value into syntax that is laid out as the file is at a depth.
func formatted[T any](f *File, value T, depth int) (hujson.ValueTrimmed, error) {
	text, err := plainjson.MarshalIndent(value, strings.Repeat(f.indent, depth), f.indent)
	if err != nil {
		return nil, err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(f.newline)))
	return parsed.Value, err
}
