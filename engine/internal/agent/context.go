package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/toolset"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/skill"
)

// What a guided model is shown unasked. Each line costs a slow model time, so these are small.
const (
	maxListedFiles = 60 // a workspace with no more than this is small
	maxListedBytes = 1500
	maxStaged      = 3
	largestStaged  = 4096 // bytes
)

// maxRepeated is how much of a request a hint says again, in bytes.
const maxRepeated = 1500

// maxAttached is how many of the files that the user names are read before a round.
const maxAttached = 10

// contextLoader adds to each new message what the model should know at once.
type contextLoader struct {
	*state
	gate *gate
}

// load comes before each round. A skill that the user has named comes last, where a model follows it best.
func (c *contextLoader) load(ctx context.Context) error {
	c.updateTools()
	messages := newMessages(c.Log.State().Conversation)
	if err := c.loadForMessages(ctx, messages); err != nil {
		return err
	}
	err := c.loadInvokedSkills(ctx)
	c.updateChecks()
	c.updatePlanning(messages != nil)
	return err
}

// updateSituation tells the model of a new day, branch or folder. A new system message would lose the prompt cache.
func (c *contextLoader) updateSituation() {
	session := c.Log.State()
	if now := c.Log.Mask.Hide(c.Prompt.Place().Situation()); now != cmp.Or(session.LastHint(journal.AboutSituation).Text, session.Prefix.Situation) {
		c.Log.Record(journal.Hint{About: journal.AboutSituation, Text: now})
	}
}

// loadForMessages adds to a new message what the model should know at once: the checks, the files that it names with @,
// and for a guided model, the workspace.
func (c *contextLoader) loadForMessages(ctx context.Context, messages []string) error {
	session := c.Log.State()
	c.updateChecks()
	if len(messages) == 0 {
		return nil
	}
	if session.Prefix.Mode == toolset.Guided && c.Config.Guards.EarlyStop > 0 && !c.Log.State().Required.Settles() && !c.Settings.Planning() {
		c.form(ctx) // now, so that the tools can be narrowed
	}
	c.updateSituation()
	latest, attached := messages[len(messages)-1], mention.Attached(strings.Join(messages, "\n"), session.Task.Workspace)
	c.memory.AddRecalled(ctx, latest)
	if c.Tools.LoadNamed(latest); c.Tools.TakeLoaded() {
		c.updateTools()
	}
	if session.Prefix.Mode != toolset.Guided {
		return c.attach(ctx, attached)
	}
	listed := listFiles(ctx, session.Task.Workspace)
	if hint := overview(ctx, session.Task.Workspace, latest, listed); session.Prefix.Offers("list_files") && session.LastHint(journal.AboutListing).Text != hint {
		c.Log.Record(journal.Hint{About: journal.AboutListing, Text: hint})
	}
	named := mention.Named(latest, session.Task.Workspace, listed.files)
	if err := c.attach(ctx, attached); err != nil {
		return err
	}
	if err := c.showTables(ctx, named, listed.files); err != nil {
		return err
	}
	if err := c.readNamed(ctx, named, listed.files, attached); err != nil || c.Settings.Planning() {
		return err
	}
	return c.prepareChange(ctx, named, listed)
}

// prepareChange runs the task's check, and then has a guided model list the steps or the files to write.
func (c *contextLoader) prepareChange(ctx context.Context, named []string, listed fileList) error {
	if err := c.runBaseline(ctx, named); err != nil {
		return err
	}
	if c.splitRequest(ctx); c.Log.State().Parts == nil { // a file that one step only reads would be taken for a target
		c.listTargets(ctx, named, listed)
	}
	return nil
}

// newMessages returns the user's messages at the end of the conversation.
func newMessages(conversation []journal.Event) (texts []string) {
	for _, event := range slices.Backward(conversation) {
		message, isMessage := event.Body.(journal.Message)
		if !isMessage {
			break
		}
		texts = append(texts, message.Text)
	}
	slices.Reverse(texts)
	return texts
}

// loadInvokedSkills makes the call for each skill that the user has named, unless the task has made it.
func (c *contextLoader) loadInvokedSkills(ctx context.Context) error {
	for _, name := range c.Tools.InvokedSkills() {
		call := newCall(skill.LoadSkill, "name", name)
		if slices.ContainsFunc(c.Log.State().Steps, func(step journal.Step) bool {
			return step.Staged && step.Name == call.Name && step.Arguments == call.Arguments && step.Result != nil && step.Result.Outcome != journal.Skipped
		}) {
			continue
		}
		if err := c.gate.stage(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

// attach reads the files that the user has named with @. Images go first, so that they join the message's own turn.
func (c *contextLoader) attach(ctx context.Context, files []mention.File) error {
	if len(files) > maxAttached {
		c.Log.Notice(fmt.Sprintf("Only the first %d of the %d named files are read at once; the model can read the rest itself.", maxAttached, len(files)))
		files = files[:maxAttached]
	}
	for _, name := range imagesIn(files) {
		if err := c.gate.stageImage(ctx, name); err != nil {
			return err
		}
	}
	for _, file := range files {
		if !builtin.IsImage(file.Name) && c.Log.State().Prefix.Offers("read_file") {
			if err := c.gate.stage(ctx, readCall(file)); err != nil {
				return err
			}
		}
	}
	return nil
}

func readCall(file mention.File) journal.Call {
	call := newCall("read_file", "path", file.Name)
	if first, last, _ := file.Lines(); first > 0 { // CheckAttached has refused a bad range
		call.Arguments = fmt.Sprintf(`%s, "offset": %d, "limit": %d}`, strings.TrimSuffix(call.Arguments, "}"), first, last-first+1)
	}
	return call
}

func imagesIn(files []mention.File) (names []string) {
	for _, file := range files {
		if builtin.IsImage(file.Name) {
			names = append(names, file.Name)
		}
	}
	return names
}

// CheckAttached refuses a message with a bad range of lines, or with an image that could not reach the model. If the server
// cannot be asked, the task will say why.
func (s *Session) CheckAttached(ctx context.Context, text string) error {
	workspace := s.Log.Task().Workspace
	attached := mention.Attached(text, workspace)
	for _, file := range attached {
		if _, _, err := file.Lines(); err != nil {
			return err
		} else if file.Range != "" && builtin.IsImage(file.Name) {
			return fmt.Errorf("%s is an image and has no lines; take out :%s", file.Name, file.Range)
		}
	}
	images := imagesIn(attached)
	if len(images) == 0 {
		return nil
	}
	if len(images) > maxAttached {
		return fmt.Errorf("the message names %d images, and the limit is %d", len(images), maxAttached)
	}
	if found, err := s.Router.Main(ctx); err == nil && found.RejectsImages() {
		return fmt.Errorf("%s cannot see images such as %s; switch to a model that can, or take out the @", found.Name(), images[0])
	}
	for _, name := range images {
		action, err := builtin.PrepareImage(tools.Env{Workspace: workspace}, name)
		if err != nil {
			return err
		}
		if tried := action.Run(ctx); tried.Failed { // only its faults are kept: the gate decides whether it is sent
			return errors.New(tried.Output)
		}
	}
	return nil
}

// schemaQuery is what lists the tables.
const schemaQuery = ".schema"

func isSchemaQuery(step journal.Step) bool {
	return step.Staged && step.Name == "query" && step.Result != nil && step.Result.Outcome == journal.OK
}

// showTables lists the tables and their columns, if the request names one, or they are most of the workspace.
func (c *contextLoader) showTables(ctx context.Context, named, listed []string) error {
	session := c.Log.State()
	tables := len(slices.DeleteFunc(slices.Clone(listed), func(name string) bool { return !builtin.IsTable(name) }))
	mayCompute := !session.Request.ArrangesFiles() && session.Request.Kind != journal.KindChat
	if !session.Prefix.Offers("query") || len(session.Steps) > 0 || !mayCompute || 2*tables <= len(listed) && !slices.ContainsFunc(named, builtin.IsTable) {
		return nil
	}
	return c.gate.stage(ctx, newCall("query", "sql", schemaQuery))
}

// readNamed reads the named files for the model, and then the code under any test among them: it guesses what it has not seen.
func (c *contextLoader) readNamed(ctx context.Context, named, listed []string, attached []mention.File) error {
	session := c.Log.State()
	if !session.Prefix.Offers("read_file") || session.Request.ArrangesFiles() { // it would answer with the content, and move nothing
		return nil
	}
	wanted := lists.Distinct(slices.Concat(named, mention.UnderTest(named, listed)))
	if mendsCode(session.Request) && check.RunsTests(session.Request.Check) && slices.ContainsFunc(wanted, func(name string) bool { return !check.IsTest(name) }) {
		wanted = slices.DeleteFunc(wanted, check.IsTest) // the check's output shows the part that matters
	}
	wanted = slices.DeleteFunc(wanted, func(name string) bool {
		tried := slices.ContainsFunc(attached, func(other mention.File) bool { return path.Clean(other.Name) == name })
		queried := builtin.IsTable(name) && session.Prefix.Offers("query") && (mayOnlyAsk(session) || namesNewFile(session))
		return tried || queried || session.Seen[name] != "" || !isSmallAndInside(session.Task.Workspace, name)
	})
	for _, name := range wanted[:min(len(wanted), maxStaged)] {
		if err := c.gate.stage(ctx, newCall("read_file", "path", name)); err != nil {
			return err
		}
	}
	return nil
}

func isSmallAndInside(workspace, name string) bool {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return false
	}
	defer root.Close()
	info, err := root.Stat(name)
	return err == nil && info.Size() <= largestStaged
}
