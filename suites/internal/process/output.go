package process

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

const (
	tailLines = 12
	tailBytes = 8 << 10
)

// terminalCodes matches colours and the like, and any other control character
// but a tab or a line feed.
var terminalCodes = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[^\P{Cc}\t\n]`)

// newOutputFile makes a private file for a command to append to. Unlike a pipe,
// it neither blocks us on a background child nor breaks under that child.
func newOutputFile() (*os.File, error) {
	made, err := os.CreateTemp("", "hookassay-*.log")
	if err != nil {
		return nil, fmt.Errorf("making a file for the command's output: %w", err)
	}
	_ = made.Close() // nothing was written
	return os.OpenFile(made.Name(), os.O_RDWR|os.O_APPEND, 0)
}

// discard does its best: a temporary file that stays behind fails no run.
func discard(output *os.File) {
	_ = output.Close()
	_ = os.Remove(output.Name())
}

func sizeOf(output *os.File) int64 {
	info, err := output.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// tail returns the last lines of a file, safe to print on a terminal.
func tail(output *os.File) string {
	from := max(0, sizeOf(output)-tailBytes)
	end := make([]byte, tailBytes)
	n, _ := output.ReadAt(end, from) // a short read is the usual case
	text := terminalCodes.ReplaceAllString(strings.ToValidUTF8(string(end[:n]), "?"), "")
	if from > 0 {
		// Half a secret would escape redaction, so the word that was cut goes.
		text = text[strings.IndexAny(text, " \n")+1:]
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
