package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hookassay/hookassay/sim/contract"
)

func (a *app) contractsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "contracts [NAME|FILE]",
		Short: "List the contracts, or explain one",
		Example: `  sim contracts
  sim contracts molnpay
  sim contracts ./acme.yaml`,
		Args: atMostArguments(1),
		RunE: a.resolved(func(_ context.Context, args []string) error {
			if len(args) == 0 {
				return a.listContracts()
			}
			c, err := contract.Load(args[0])
			if err != nil {
				return err
			}
			return explainContract(a.stdout, c)
		}),
	}
}

func (a *app) listContracts() error {
	contracts, err := builtInContracts()
	if err != nil {
		return err
	}
	out := newTable(a.stdout)
	out.row("CONTRACT", "PROVIDER", "SIGNATURE HEADER", "ATTEMPTS", "DEFAULT EVENT")
	for _, c := range contracts {
		out.row(c.Name, c.Title, c.Signing.Header, strconv.Itoa(len(c.Retries.Waits)+1), c.DefaultEvent)
	}
	return out.Flush()
}
