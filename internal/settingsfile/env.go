package settingsfile

import "github.com/tailscale/hujson"

// SetEnv sets a variable in the env of the settings file at path, which need not exist.
func SetEnv(path, name, value string) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	env, err := f.needSection("env")
	if err != nil {
		return err
	}
	if old := member(env, name); old != nil {
		old.Value = hujson.String(value)
	} else {
		f.addMember(env, 2, name, hujson.String(value))
	}
	return f.Save()
}

// UnsetEnv removes a variable from the env of the settings file at path, and the env if that empties it.
func UnsetEnv(path, name string) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	env := f.section("env")
	if env == nil || member(env, name) == nil {
		return nil
	}
	removeMember(env, name)
	if len(env.Members) == 0 {
		removeMember(f.top(), "env")
	}
	return f.Save()
}
