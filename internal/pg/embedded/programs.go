package embedded

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const oldestMajor = 14

// ErrNotInstalled means that no usable PostgreSQL was found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed")

// usualFolders are where packages put the server. `make postgres` uses the last two for conda-forge's.
var usualFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/usr/local/pgsql/bin",
	"/opt/basalt-postgres/bin",
	"$HOME/.local/share/basalt-postgres/bin",
}

// folders lists the folders that hold program: BASALT_PG_BIN alone if it is set,
// otherwise PATH's and then the usual ones, newest first.
func folders(program string) []string {
	candidates := filepath.SplitList(os.Getenv("BASALT_PG_BIN"))
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
		for _, pattern := range usualFolders {
			matches, _ := filepath.Glob(os.ExpandEnv(pattern))
			slices.Reverse(matches)
			candidates = append(candidates, matches...)
		}
	}
	var found []string
	for _, dir := range candidates {
		dir, err := filepath.Abs(dir)
		if err == nil && executable(dir, program) && !slices.Contains(found, dir) {
			found = append(found, dir)
		}
	}
	return found
}

func executable(dir, program string) bool {
	_, err := exec.LookPath(filepath.Join(dir, program))
	return err == nil
}

// Program returns the path of one of PostgreSQL's programs, such as psql.
func Program(name string) (string, error) {
	if dirs := folders(name); len(dirs) > 0 {
		return filepath.Join(dirs[0], name), nil
	}
	return "", notInstalled(name)
}

// Bin returns the folder of programs that match the server, or "" if there is none.
func (s *Server) Bin() string {
	major, _ := s.home.major()
	dir, _ := findServer(major, "")
	return dir
}

// major returns the version of PostgreSQL that wrote the data.
func (h *home) major() (int, error) {
	version, err := h.root.ReadFile(dataFolder + "/PG_VERSION")
	major, _ := strconv.Atoi(strings.TrimSpace(string(version)))
	return major, err
}

// Installed returns nil if a new server could be made here, and otherwise the reason.
func Installed() error {
	_, err := findServer(0, "")
	return err
}

// findServer returns the folder of a server that can open data of this major version, or of any if it is 0.
func findServer(major int, data string) (string, error) {
	var others []string
	for _, dir := range folders("postgres") {
		found := majorOf(dir)
		if found == 0 || !executable(dir, "initdb") {
			continue
		}
		if found == major || major == 0 && found >= oldestMajor {
			return dir, nil
		}
		others = append(others, fmt.Sprintf("%d in %s", found, dir))
	}
	switch {
	case len(others) == 0:
		return "", notInstalled("postgres and initdb")
	case major == 0:
		return "", fmt.Errorf("need PostgreSQL %d or later, but found only %s; install a newer one and set BASALT_PG_BIN to its bin folder",
			oldestMajor, strings.Join(others, ", "))
	default:
		return "", fmt.Errorf("%s was written by PostgreSQL %d, which no other major version can open, and only %s was found; "+
			"install PostgreSQL %[2]d and set BASALT_PG_BIN to its bin folder, or convert the data with pg_upgrade",
			data, major, strings.Join(others, ", "))
	}
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

func majorOf(dir string) int {
	cmd := exec.Cmd{Path: filepath.Join(dir, "postgres"), Args: []string{filepath.Join(dir, "postgres"), "--version"}}
	out, _ := cmd.Output()
	m := versionLine.FindSubmatch(out)
	if m == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(m[1]))
	return major
}

func notInstalled(what string) error {
	if dir := os.Getenv("BASALT_PG_BIN"); dir != "" {
		return fmt.Errorf("%w in BASALT_PG_BIN (%s), which lacks %s; correct the variable or unset it", ErrNotInstalled, dir, what)
	}
	install := "micromamba create -p ~/.local/share/basalt-postgres -c conda-forge postgresql"
	switch {
	case runtime.GOOS == "darwin":
		install = "brew install postgresql@18"
	case executable("/usr/bin", "apt-get"):
		install = "sudo apt-get install postgresql"
	case executable("/usr/bin", "dnf"):
		install = "sudo dnf install postgresql-server"
	}
	return fmt.Errorf("%w (looked for %s); install it with `%s`, or set BASALT_PG_BIN to its bin folder", ErrNotInstalled, what, install)
}
