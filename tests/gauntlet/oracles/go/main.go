// The Go oracle: what go/types and go vet say of the project in the working directory.
// docs/gauntlet.md describes the questions.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
)

// A location is where a name starts. Columns count characters.
type location struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type question struct {
	Ask string `json:"ask"`
	location
	NewName string `json:"newName"`
}

func main() {
	log.SetFlags(0)
	loaded := sync.OnceValue(load)
	questions, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var asked question
		if err := questions.Decode(&asked); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		var answer any
		switch asked.Ask {
		case "survey":
			answer = loaded().survey()
		case "family":
			answer = loaded().family(asked.location)
		case "check":
			answer = vet()
		default:
			log.Fatalf("unknown question %q", asked.Ask)
		}
		if err := answers.Encode(answer); err != nil {
			log.Fatal(err)
		}
	}
}

type check struct {
	Errors []string `json:"errors"`
}

var column = regexp.MustCompile(`(\.go:\d+):\d+`)

// vet compiles every package and its tests.
func vet() check {
	output, err := exec.Command("go", "vet", "./...").CombinedOutput()
	found := []string{}
	for line := range strings.Lines(string(output)) {
		if !strings.HasPrefix(line, "#") {
			found = append(found, column.ReplaceAllString(strings.TrimSpace(line), "$1"))
		}
	}
	if err != nil && len(found) == 0 {
		log.Fatalf("go vet: %v", err)
	}
	return check{found}
}
