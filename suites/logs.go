package suites

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/hookassay/hookassay/suites/internal/stage"
)

// mostLogBytes is how much is read of the end of a log file.
const mostLogBytes = 32 << 20

// logReader joins the logs that the options name with the output of --exec, and
// notes how much of each is older than the run. It is nil if there are none.
func (o Options) logReader(stdout string) func() (stage.Log, error) {
	var parts []func() (earlier, fresh []byte, err error)
	for _, path := range []string{o.Logs, stdout} {
		if path != "" {
			parts = append(parts, fileFromNow(path))
		}
	}
	if o.ReadLog != nil {
		before, _ := o.ReadLog() // A lasting error shows at the next call.
		parts = append(parts, func() ([]byte, []byte, error) {
			whole, err := o.ReadLog()
			fresh, grew := bytes.CutPrefix(whole, before)
			if !grew {
				return nil, whole, err
			}
			return before, fresh, err
		})
	}
	if len(parts) == 0 {
		return nil
	}
	return func() (stage.Log, error) {
		var log stage.Log
		for _, read := range parts {
			earlier, fresh, err := read()
			if err != nil {
				return log, fmt.Errorf("--logs cannot be read: %w", err)
			}
			log.Earlier, log.Fresh = append(log.Earlier, earlier...), append(log.Fresh, fresh...)
		}
		return log, nil
	}
}

// fileFromNow reads a file that may not exist yet, and may be replaced or emptied meanwhile.
func fileFromNow(path string) func() (earlier, fresh []byte, err error) {
	before, _ := os.Stat(path)
	opening := firstBytes(path)
	return func() ([]byte, []byte, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, err
		}
		defer file.Close()
		now, err := file.Stat()
		if err != nil {
			return nil, nil, err
		}
		from := max(0, now.Size()-mostLogBytes)
		text, err := io.ReadAll(io.NewSectionReader(file, from, mostLogBytes))
		if before == nil || now.Size() < before.Size() || !bytes.HasPrefix(firstBytes(path), opening) {
			return nil, text, err
		}
		old := min(max(0, before.Size()-from), int64(len(text)))
		return text[:old], text[old:], err
	}
}

// firstBytes tells a log that has grown from one that was begun again.
func firstBytes(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	opening, _ := io.ReadAll(io.LimitReader(file, 4<<10))
	return opening
}
