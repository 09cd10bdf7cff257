package observe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

const (
	// maxLine is how much of a line is kept.
	maxLine = 16 << 20
	// landmarkSize is how much is read again to see that a file was only added to.
	landmarkSize = 256
)

// follower hands over each complete line that a log gains, once.
type follower struct {
	path string
	emit func(line string)
	// rotated is still read, as an application writes to it until it reopens its log.
	current, rotated *tail
	buffer           []byte
}

// tail is a place in one open file.
type tail struct {
	file   *os.File
	info   fs.FileInfo
	offset int64
	// landmark is the bytes just before offset.
	landmark []byte
	// unfinished is a last line that has no line end yet.
	unfinished []byte
}

// follow starts at the present end of a log, since what is there belongs to earlier runs.
func follow(path string, emit func(line string)) *follower {
	f := &follower{path: path, emit: emit, buffer: make([]byte, 64<<10)}
	// A log that cannot be opened yet is reported when it is read.
	if f.reopen() == nil {
		f.current.offset = f.current.info.Size()
		f.current.landmark = f.current.lookBack()
	}
	return f
}

// reopen moves on to the file that is now at the path, if that is another.
func (f *follower) reopen() error {
	info, err := os.Stat(f.path)
	if err != nil || f.current != nil && os.SameFile(info, f.current.info) {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", f.path)
	}
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	if info, err = file.Stat(); err != nil {
		return errors.Join(err, file.Close())
	}
	err = errors.Join(f.drain(f.rotated), f.rotated.close())
	f.rotated, f.current = f.current, &tail{file: file, info: info}
	return err
}

func (f *follower) catchUp() error {
	if err := f.reopen(); err != nil {
		return err
	}
	return errors.Join(f.drain(f.rotated), f.drain(f.current))
}

func (f *follower) drain(t *tail) error {
	if t == nil {
		return nil
	}
	if !bytes.Equal(t.lookBack(), t.landmark) {
		// It was truncated, and may have grown again since.
		t.offset, t.landmark, t.unfinished = 0, nil, nil
	}
	for {
		n, err := t.file.ReadAt(f.buffer, t.offset)
		t.offset += int64(n)
		t.landmark = append(t.landmark, f.buffer[max(0, n-landmarkSize):n]...)
		t.landmark = t.landmark[max(0, len(t.landmark)-landmarkSize):]
		for piece := range bytes.Lines(f.buffer[:n]) {
			t.unfinished = append(t.unfinished, piece[:min(len(piece), maxLine-len(t.unfinished))]...)
			if piece[len(piece)-1] == '\n' {
				f.emit(string(t.unfinished))
				t.unfinished = t.unfinished[:0]
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// lookBack reads what the file now has before offset.
func (t *tail) lookBack() []byte {
	seen := make([]byte, min(t.offset, landmarkSize))
	n, _ := t.file.ReadAt(seen, t.offset-int64(len(seen)))
	return seen[:n]
}

func (t *tail) close() error {
	if t == nil {
		return nil
	}
	return t.file.Close()
}
