package eval

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const mostSteps = 1000

// parse reads a task.toml, and refuses one that no model could pass, or fail.
func (t *Task) parse(saved []byte) error {
	err := toml.NewDecoder(transform.NewReader(bytes.NewReader(saved), unicode.BOMOverride(transform.Nop))).DisallowUnknownFields().Decode(t)
	switch name, isBad := t.Check.badPath(); {
	case err != nil:
		return inWords(err)
	case isBad:
		return fmt.Errorf("[check] names %q, which is not inside the task's folder; write it as it is under files/", name)
	case t.Steps < 1 || t.Steps > mostSteps:
		return fmt.Errorf("steps must be from 1 to %d", mostSteps)
	case t.Context < 0:
		return errors.New("context must be a number of tokens; leave it out for the config's")
	case strings.TrimSpace(t.Prompt) == "":
		return errors.New("it has no prompt; add one")
	case slices.Contains(t.Needs, ""):
		return errors.New("needs has a blank; each must be a program's name")
	case t.Check.empty():
		return errors.New("it checks nothing; give [check] an answer, files, gone or a command")
	case t.Check.hasBlank():
		return errors.New("each pattern in has and lacks must be text in quotes, and not empty")
	}
	return nil
}

// inWords gives the decoder's fault a line, and takes Go's types out of it.
func inWords(err error) error {
	if unknown, is := errors.AsType[*toml.StrictMissingError](err); is {
		line, _ := unknown.Errors[0].Position()
		key, advice := strings.Join(unknown.Errors[0].Key(), "."), "`reins eval --help` lists them"
		if strings.HasPrefix(key, "check.files.") {
			advice = `a file has the keys has and lacks, and its name goes in quotes, as in files."app.yaml".has`
		}
		return fmt.Errorf("line %d: there is no key %s; %s", line, key, advice)
	}
	fault, is := errors.AsType[*toml.DecodeError](err)
	if !is {
		return err
	}
	line, _ := fault.Position()
	problem := strings.TrimPrefix(fault.Error(), "toml: ")
	if found := regexp.MustCompile(`^cannot (?:decode TOML|store (?:an? )?) ?([a-z ]+?) in`).FindStringSubmatch(problem); found != nil {
		problem = fmt.Sprintf("%s takes no %s; `reins eval --help` shows what it takes", strings.Join(fault.Key(), "."), found[1])
	}
	return fmt.Errorf("line %d: %s", line, problem)
}
