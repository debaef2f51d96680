package sessionfs

import (
	"fleettop/internal/rawfile"
	claudefs "fleettop/sessionfs/claude"
	"fleettop/sessionfs/digest"
)

// visitor is told of a file, which is at name in dir and at relative in its project.
type visitor func(dir rawfile.Descriptor, name, relative string, kind digest.Kind)

// eachFile visits the files of interest in a project, and reports whether every folder could be listed.
func (p *project) eachFile(visit visitor) (listed bool) {
	return eachFileIn(rawfile.Anywhere, p.dir, "", visit)
}

func eachFileIn(parent rawfile.Descriptor, folder, prefix string, visit visitor) (listed bool) {
	dir, names, err := rawfile.ListAt(parent, folder)
	if err != nil {
		return rawfile.IsGone(err)
	}
	defer dir.Close()
	listed = true
	for _, name := range names {
		relative := prefix + name
		if claudefs.HoldsSessionFiles(relative) {
			listed = eachFileIn(dir, name, relative+"/", visit) && listed
		} else if kind := claudefs.Classify(relative).Kind; kind != 0 {
			visit(dir, name, relative, kind)
		}
	}
	return listed
}
