package demo

import (
	"errors"
	"fmt"
	"os"
	"time"

	"fleettop/internal/atomicfile"
	"fleettop/internal/demo/claudefile"
	"fleettop/internal/safetext"
)

// SecondHost is the demo's other machine. It is a home inside the demo's own, behind a stand-in for ssh.
const SecondHost = "buildbox"

func (h Home) secondHost() Home { return Home(h.join(SecondHost)) }

// furnishSecondHost makes its home, the program that reaches it, and the config that names it.
func (h Home) furnishSecondHost(binary string) error {
	far := h.secondHost()
	if err := far.furnish(binary); err != nil {
		return err
	}
	ssh := h.join("bin/demo-ssh")
	environment := safetext.ShellLine(append(far.variables(), string(h.marker()))) // the later marker stands
	script := "#!/bin/sh\nfor command; do :; done\ncd " + safetext.ShellWord(string(far)) +
		" && exec env -i " + environment + ` /bin/sh -c "$command"` + "\n"
	config := fmt.Sprintf("[[host]]\nname = %q\ndir = %q\nssh = %q\n", SecondHost, shop, ssh)
	return errors.Join(
		os.Symlink(binary, far.join("bin/fleettop")), os.WriteFile(ssh, []byte(script), 0o700),
		atomicfile.WriteVolatile(h.join(".config/fleettop/config.toml"), []byte(config), atomicfile.Private))
}

// nightly is a session that was left to work on the second host.
func nightly() scene {
	return scene{
		name: "nightly", project: shop, title: "Port the build scripts", began: 42 * time.Minute, onSecondHost: true,
		prompt: "Port the build scripts of each service to the new toolchain.",
		play: func(main *agent) {
			main.browse("build", 4)
			var roles []role
			for _, service := range []string{"gateway", "mailer", "indexer"} {
				roles = append(roles, role{
					description: "port the " + service, prompt: "Port the build scripts in services/" + service + ".",
					model: claudefile.Sonnet, work: func(a *agent) { a.browse(service, endless) },
				})
			}
			main.spawn(roles...)
		},
	}
}
