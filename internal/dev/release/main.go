// Command release builds skillrun for each platform, and packs each binary with the licence and the manual.
// Run it from the checkout's root:
//
//	go run ./internal/dev/release [-o FOLDER] VERSION [OS/ARCH…]
//
// It writes archives and checksums to dist/ for Linux, macOS and Windows, on amd64 and arm64. Each platform takes several minutes.
// The same source and Go version give the same checksums.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const usage = "usage: go run ./internal/dev/release [-o FOLDER] VERSION [OS/ARCH…]"

func main() {
	folder := flag.String("o", "dist", "the `FOLDER` to write to")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err := release(*folder, flag.Arg(0), flag.Args()[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// release writes an archive for each target, and then their checksums.
func release(folder, version string, targets []string) error {
	number := strings.TrimPrefix(version, "v")
	if _, err := semver.StrictNewVersion(number); err != nil {
		return fmt.Errorf("%q is not a version; write one such as v1.2.0", version)
	}
	if len(targets) == 0 {
		targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	}
	for _, target := range targets {
		if system, processor, _ := strings.Cut(target, "/"); system == "" || processor == "" {
			return fmt.Errorf("%q is not a platform; write one such as linux/arm64\n%s", target, usage)
		}
	}
	if _, err := os.Stat("main.go"); err != nil {
		return errors.New("run this from the root of the checkout")
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, archive, err := packed(number, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := write(folder, name, archive); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return write(folder, "skillrun_"+number+"_checksums.txt", sums)
}

func write(folder, name string, data []byte) error {
	path := filepath.Join(folder, name)
	fmt.Println(path)
	return os.WriteFile(path, data, 0o644)
}

// packed returns one target's archive, which unpacks into a folder of the same name.
func packed(number, target string) (name string, archive []byte, err error) {
	system, processor, _ := strings.Cut(target, "/")
	program, suffix, pack := "skillrun", ".tar.gz", packTar
	if system == "windows" {
		program, suffix, pack = "skillrun.exe", ".zip", packZip
	}
	binary, err := build(number, system, processor)
	if err != nil {
		return "", nil, err
	}
	top := strings.Join([]string{"skillrun", number, system, processor}, "_")
	members := []member{{top + "/" + program, 0o755, binary}}
	for _, pattern := range []string{"LICENSE", "*.md", "docs/*.md", "docs/*/*.md"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return "", nil, err
			}
			members = append(members, member{top + "/" + filepath.ToSlash(path), 0o644, data})
		}
	}
	archive, err = pack(members)
	return top + suffix, archive, err
}

func build(number, system, processor string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "skillrun-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "skillrun")
	command := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X skillrun/internal/app.released=v"+number, "-o", output, ".")
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("go build failed: %w", err)
	}
	return os.ReadFile(output)
}
