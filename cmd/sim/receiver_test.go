package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/hookassay/hookassay/fixtures/receiver"
)

func TestTheReceiverPassesTheCommandThatItPrints(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, stdout := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		defer stdout.Close()
		exit <- run(ctx, []string{"sim", "receiver", "--contract", "moderncollections"}, nil, stdout, stdout)
	}()
	var printed string
	for lines := bufio.NewScanner(output); !strings.Contains(printed, "sim --target") && lines.Scan(); {
		printed += lines.Text() + "\n"
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()

	// Under --strict, a flag that the command lacked would fail its check.
	invokePrinted(t, strings.TrimSpace(printed)+" --strict --only dedupe.fan-out,delivery.public-url").expect(t, 0)
	stop()
	if code := <-exit; code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func TestReceiverLists(t *testing.T) {
	for _, defect := range receiver.Defects()[:2] {
		invoke(t.Context(), nil, "receiver", "--defect", "list").expect(t, 0, defect.Name, defect.Mistake)
		invoke(t.Context(), nil, "receiver", "--defect", defect.Name+"x").
			expect(t, exitNoVerdict, defect.Mistake).expectRefusal(t, "did you mean "+defect.Name)
	}
	invoke(t.Context(), nil, "receiver", "--style", "list").expect(t, 0, receiver.Styles()[0].Name)
}

func TestReceiverRefusals(t *testing.T) {
	taken := strings.TrimPrefix(serve(t, nil), "http://")
	for args, says := range map[string]string{
		"receiver --lag -1s":         "--lag",
		"receiver --style nonesuch":  "nonesuch",
		"receiver --listen=":         "--listen is empty",
		"receiver --listen " + taken: taken,
	} {
		invoke(t.Context(), nil, strings.Fields(args)...).expectRefusal(t, says)
	}
}
