package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hookassay/hookassay/sim/yamlfile"
	"github.com/hookassay/hookassay/suites/config"
)

// explainFlagError rewords the parser's errors, some of which quote the whole
// argument, secret and all.
func (a *app) explainFlagError(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return config.InvalidValue("--"+invalid.GetFlag().Name, invalid.GetFlag(), invalid.GetValue())
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return fmt.Errorf("--%s needs a value: is a shell variable unset?", bare.GetFlag().Name)
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return fmt.Errorf("an argument starts like a flag but is not one: see `%s`", a.helpCommand(command))
	}
	name := unknown.GetSpecifiedName()
	typed := "--" + name
	if group := unknown.GetSpecifiedShortnames(); group != "" {
		typed = "-" + name
		if name, _, _ = strings.Cut(group, "="); command.Flags().Lookup(name) != nil {
			return fmt.Errorf("-%s needs two dashes: --%s", name, name)
		}
	}
	if a.settings.Flags().Lookup(name) != nil {
		return fmt.Errorf("%s does not take %s: see `%s`", command.Name(), typed, a.helpCommand(command))
	}
	// A flag and its value in one quoted word.
	typed, _, _ = strings.Cut(typed, " ")
	if near, ok := config.NearestFlag(name, command.Flags()); ok {
		return fmt.Errorf("there is no flag %s: did you mean --%s?", typed, near)
	}
	return fmt.Errorf("there is no flag %s: see `%s`", typed, a.helpCommand(command))
}

func (a *app) helpCommand(command *cobra.Command) string {
	if command.HasParent() {
		return a.settings.Program + " " + command.Name() + " --help"
	}
	return a.settings.Program + " --help"
}

// atMostArguments refuses stray words. It does not repeat them, since they may
// be the rest of a secret or a header that lacked its quotes.
func atMostArguments(limit int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) <= limit {
			return nil
		}
		if strings.Contains(args[limit], "://") {
			return errors.New("a URL needs its flag: put --target before the receiver's")
		}
		if command.HasSubCommands() && command.Flags().NFlag() == 0 || looksLikeCommand(command, args[0]) {
			return fmt.Errorf("there is no command %q: %s", args[0], yamlfile.Suggest(args[0], subcommandNames(command)))
		}
		return errors.New("an argument belongs to no flag: quote any value that holds spaces or *, and see --help")
	}
}

func subcommandNames(command *cobra.Command) []string {
	var names []string
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}

func looksLikeCommand(command *cobra.Command, word string) bool {
	_, ok := yamlfile.Nearest(word, subcommandNames(command))
	return ok
}
