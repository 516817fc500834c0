package sandbox

import (
	"fmt"
	"os"
	"strings"
)

// appArmorRestriction is 1 where a program needs a profile to make user namespaces, as on Ubuntu 24.04.
const appArmorRestriction = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

const appArmorRemedy = `AppArmor forbids it user namespaces. Save this profile as /etc/apparmor.d/bwrap:

  abi <abi/4.0>,
  include <tunables/global>
  profile bwrap %q flags=(unconfined) {
    userns,
  }

and load it with ` + "`sudo apparmor_parser -r /etc/apparmor.d/bwrap`"

// namespaceRemedy says how to let bubblewrap start. It reads AppArmor's setting from restriction.
func namespaceRemedy(bwrap, restriction string) string {
	setting, _ := os.ReadFile(restriction) // Most systems have no such setting.
	if strings.TrimSpace(string(setting)) == "1" {
		return fmt.Sprintf(appArmorRemedy, realPath(bwrap))
	}
	return "allow it unprivileged user namespaces and a new /proc, which a container or a systemd unit can forbid"
}
