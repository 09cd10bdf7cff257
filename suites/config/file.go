package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/hookassay/hookassay/sim/yamlfile"
)

// DefaultFile is read from the current folder, unless --config names another.
const DefaultFile = "hookassay.yaml"

// FileFormat is the newest version of the file that this code reads.
const FileFormat = 1

// file is a config file as it was written: no variable is expanded yet.
type file struct {
	path    string
	flags   *pflag.FlagSet
	entries map[string]entry
}

// entry is one key's values: one, unless its flag is repeatable.
type entry struct {
	line   int
	values []string
}

// pairSeparators spell a map's entry as the flag takes it.
var pairSeparators = map[string]string{"set": "=", "header": ": "}

// readFile reads the named file, or else the default one if it is there. Even
// with an error, the result holds the keys that could be read.
func readFile(named string, flags *pflag.FlagSet) (file, error) {
	f := file{flags: flags, entries: map[string]entry{}}
	path := cmp.Or(named, DefaultFile)
	data, err := readSmall(path)
	if named == os.DevNull || named == "" && errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return f, fmt.Errorf("cannot read the --config file %q: %w", path, err)
	}
	f.path = path
	err = yamlfile.Decode(path, data, &f)
	return f, err
}

// readSmall reads a file that was written by hand. Its error leaves the path out.
func readSmall(path string) (data []byte, err error) {
	opened, err := os.Open(path)
	if err == nil {
		defer opened.Close()
		data, err = io.ReadAll(io.LimitReader(opened, yamlfile.MaxBytes+1))
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, cause.Err
	}
	if len(data) > yamlfile.MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", yamlfile.MaxBytes>>20)
	}
	return data, err
}

// UnmarshalYAML takes its keys from the flags, so that the two cannot drift apart.
func (f *file) UnmarshalYAML(root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return yamlfile.Errorf(root, "expected keys and values, such as \"target: URL\"")
	}
	// A newer format may have keys that this one lacks, so its number comes first.
	var newer, first error
	for key, value := range yamlfile.Pairs(root) {
		if key.Value == "format" {
			newer = checkFormat(value)
		} else {
			first = cmp.Or(first, f.add(key, value))
		}
	}
	return cmp.Or(newer, first)
}

func checkFormat(value *yaml.Node) error {
	switch format, _ := strconv.Atoi(value.Value); {
	case format < 1:
		return yamlfile.Errorf(value, "format must be %d", FileFormat)
	case format > FileFormat:
		return yamlfile.Errorf(value, "the file has format %d, and this version reads up to %d; upgrade hookassay", format, FileFormat)
	}
	return nil
}

func (f *file) add(key, value *yaml.Node) error {
	name := strings.ReplaceAll(key.Value, "_", "-")
	flag := f.flags.Lookup(name)
	if name == "config" {
		return yamlfile.Errorf(key, "one config file cannot name another; give it in --config")
	}
	if flag == nil {
		if near, ok := NearestFlag(strings.TrimLeft(name, "-"), f.flags); ok {
			return yamlfile.Errorf(key, "unknown key %q; did you mean %q?", key.Value, near)
		}
		return yamlfile.Errorf(key, "unknown key %q; the keys are the flags that --help lists", key.Value)
	}
	if earlier, seen := f.entries[name]; seen {
		return yamlfile.Errorf(key, "the key %q is already set on line %d", name, earlier.line)
	}
	values, err := texts(flag, value)
	if len(values) > 0 {
		f.entries[name] = entry{line: key.Line, values: values}
	}
	return err
}

// texts returns what the flag would be given, spelled as in the file: 0123 is no number here.
func texts(flag *pflag.Flag, node *yaml.Node) (values []string, err error) {
	_, repeatable := flag.Value.(pflag.SliceValue)
	separator, paired := pairSeparators[flag.Name]
	switch {
	case yamlfile.IsNull(node) && repeatable:
	case yamlfile.IsNull(node):
		values = []string{""}
	case node.Kind == yaml.ScalarNode:
		// A block scalar ends in a line break that nobody means.
		values = []string{strings.TrimRight(node.Value, "\n")}
	case node.Kind == yaml.SequenceNode && repeatable:
		for _, item := range node.Content {
			more, err := texts(flag, item)
			if err != nil {
				return nil, err
			}
			values = append(values, more...)
		}
	case node.Kind == yaml.MappingNode && paired:
		for key, value := range yamlfile.Pairs(node) {
			if value.Kind != yaml.ScalarNode || yamlfile.IsNull(value) {
				return nil, yamlfile.Errorf(key, "each name in %s needs one value", flag.Name)
			}
			values = append(values, key.Value+separator+value.Value)
		}
	case repeatable:
		return nil, yamlfile.Errorf(node, "%s must be a list, such as [a, b]", flag.Name)
	default:
		return nil, yamlfile.Errorf(node, "%s must be one value; put quotes round one that starts with [ or {", flag.Name)
	}
	return values, nil
}

// origin names a key and its place, for errors.
func (f *file) origin(name string) string {
	return fmt.Sprintf("%s:%d: %s", f.path, f.entries[name].line, name)
}
