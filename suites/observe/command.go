package observe

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/hookassay/hookassay/suites/internal/placeholder"
	"github.com/hookassay/hookassay/suites/internal/process"
)

// newCommand makes an observer that runs a command, which prints what the HTTP observer would answer.
func newCommand(command, dir string) (Observer, error) {
	if strings.TrimSpace(command) == "" {
		return nil, errors.New("--observe cmd: needs a command after it")
	}
	return Func(func(ctx context.Context, resource string) (Reading, error) {
		output, err := process.Run(ctx, command, dir, placeholder.Values{Resource: resource})
		output = bytes.TrimSpace(bytes.TrimPrefix(output, []byte(byteOrderMark)))
		if err != nil || len(output) == 0 {
			return Reading{}, err
		}
		return parseAnswer(output)
	}), nil
}
