package setup

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/approval"
)

const (
	margin   = "  "
	maxWidth = 96
	maxTyped = 2048 // characters of an address, a name or a filter
	pageJump = 10
)

// step moves the wizard on. It runs in Update, so it does no I/O.
type step func() tea.Cmd

// page is what is on the screen: a title and some text, and then whichever of the rest is set.
type page struct {
	title, text string
	err         error

	choices []choice // they scroll
	pinned  []choice // further choices, which stay in view below them
	filter  bool     // typing narrows the choices

	enter  func(text string) tea.Cmd // takes a line of text
	secret bool                      // that text is not shown
	yes    step                      // takes y
	pull   *Pull                     // shown as a progress bar
	busy   bool
	back   step // takes Esc
}

type choice struct {
	label, note string
	consent     bool // choosing it starts or downloads something
	do          step
}

// form is the Bubble Tea model that shows one page at a time and takes its keys. The wizard says which page.
type form struct {
	ctx   context.Context
	theme *themes.Theme
	first step // is taken when the program starts

	page          page
	shown         int                  // counts pages, so that the result of an earlier one's work is dropped
	cancel        context.CancelFunc   // ends the page's work
	cursor        int                  // among the choices that match, and then the pinned ones
	window        widgets.List[choice] // those of them that scroll
	typed         *widgets.Field
	keyboard      approval.KeyboardRest
	spinner       spinner.Model
	loadingSince  atomic.Pointer[time.Time] // set while a server says that it is loading its model
	width, height int
}

func newForm(ctx context.Context, theme *themes.Theme) *form {
	f := &form{
		theme: theme, cancel: func() {}, typed: widgets.NewField(maxTyped),
		spinner: spinner.New(spinner.WithSpinner(spinner.MiniDot)), width: 80, height: 24,
	}
	f.ctx = engine.ShowingLoad(ctx, func(draft engine.Draft) {
		if draft.Loading {
			f.loadingSince.CompareAndSwap(nil, new(time.Now()))
		} else {
			f.loadingSince.Store(nil)
		}
	})
	return f
}

func (f *form) Init() tea.Cmd { return f.first() }

func (f *form) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		f.width, f.height = cmp.Or(msg.Width, f.width), cmp.Or(msg.Height, f.height) // a serial line reports no size
	case tea.KeyMsg:
		cmd = f.key(msg)
	case screen.ApplyMsg:
		cmd = msg()
	case spinner.TickMsg:
		if f.page.busy {
			f.spinner, cmd = f.spinner.Update(msg)
		}
	}
	return f, cmd
}

func (f *form) show(p page) tea.Cmd {
	f.cancel()
	f.page, f.shown, f.cursor = p, f.shown+1, 0
	f.typed.SetValue("")
	return f.keyboard.Restart()
}

// work shows p while job runs in the background, and then takes the step that job returns. Leaving p cancels job.
func (f *form) work(p page, job func(context.Context) step) tea.Cmd {
	p.busy = true
	cmd := f.show(p)
	ctx, cancel := context.WithCancel(f.ctx)
	f.cancel = cancel
	shown := f.shown
	return tea.Batch(cmd, f.spinner.Tick, screen.After(func() (step, error) { return job(ctx), nil }, func(next step, _ error) tea.Cmd {
		if shown != f.shown {
			return nil
		}
		return next()
	}))
}

// quit shows an empty page, so that keys still on their way change nothing.
func (f *form) quit() tea.Cmd {
	f.show(page{})
	return tea.Quit
}

// choices returns those that match what is typed, and then the pinned ones.
func (f *form) choices() []choice {
	matches := slices.DeleteFunc(slices.Clone(f.page.choices), func(c choice) bool { return !widgets.HasWords(c.label, f.typed.Value()) })
	return append(matches, f.page.pinned...)
}

// choosable returns the choice that Enter would take now.
func (f *form) choosable() (choice, bool) {
	choices := f.choices()
	if len(choices) == 0 {
		return choice{}, false
	}
	return choices[f.cursor], f.keyboard.Rested() || !choices[f.cursor].consent
}

func (f *form) key(key tea.KeyMsg) tea.Cmd {
	switch count := max(1, len(f.choices())); key.Type {
	case tea.KeyCtrlC:
		return f.quit()
	case tea.KeyEnter:
		return f.enter()
	case tea.KeyEsc:
		if f.page.filter && f.typed.Value() != "" {
			f.cursor = 0
			f.typed.SetValue("")
		} else if f.page.back != nil {
			return f.page.back()
		}
	case tea.KeyUp:
		f.cursor = (f.cursor + count - 1) % count
	case tea.KeyDown:
		f.cursor = (f.cursor + 1) % count
	case tea.KeyPgUp:
		f.cursor = max(f.cursor-pageJump, 0)
	case tea.KeyPgDown:
		f.cursor = min(f.cursor+pageJump, count-1)
	default:
		return f.textKey(key)
	}
	return nil
}

func (f *form) enter() tea.Cmd {
	if text := strings.TrimSpace(f.typed.Value()); f.page.enter != nil && text != "" {
		return f.page.enter(text)
	}
	if c, ok := f.choosable(); ok {
		return c.do()
	}
	return f.keyboard.Restart()
}

func (f *form) textKey(key tea.KeyMsg) tea.Cmd {
	if f.page.yes != nil && f.keyboard.Rested() && keys.IsText(key) && !key.Paste {
		switch strings.ToLower(string(key.Runes)) {
		case "y":
			return f.page.yes()
		case "n":
			return f.page.back()
		}
	}
	if key.Paste {
		key.Runes = []rune(cells.Line(string(key.Runes)))
	}
	if (f.page.filter || f.page.enter != nil) && f.typed.Update(key) {
		f.cursor = 0
	}
	return f.keyboard.Restart()
}

// View cleans every string of the page, since any of them may hold a server's words.
func (f *form) View() string {
	if f.page.title == "" {
		return ""
	}
	width, height := min(f.width-2*len(margin), maxWidth), max(f.height-2, 1) // less the hints and the gap above them
	choices := f.choices()
	input := f.input(width)

	// In a small window the text gives way to the choices.
	text := f.text(width)
	text = text[:min(len(text), max(1, height-len(input)-min(len(choices)+2, height/3)))]
	lines := slices.Concat(text, input)
	if len(choices) > 0 {
		lines = append(lines, "")
		lines = append(lines, f.list(choices, width, max(1, height-len(lines)))...)
	}
	lines = append(widgets.Fit(lines, max(len(lines), height+1)), f.hints())
	for i, line := range lines {
		lines[i] = margin + cells.Cut(line, width)
	}
	return strings.Join(lines, "\n")
}

func (f *form) text(width int) []string {
	title := lipgloss.NewStyle().Bold(true).Render(cells.Line(f.page.title))
	if f.page.busy {
		title += " " + f.theme.Accent.Render(f.spinner.View())
	}
	var lines []string
	if f.height >= 20 {
		lines = []string{"", widgets.Title(f.theme, "reins") + f.theme.Muted.Render("  setup"), ""}
	}
	lines = append(lines, cells.Wrap(title, width)...)
	if f.page.text != "" {
		lines = append(lines, cells.Wrap("\n"+cells.Clean(f.page.text), width)...)
	}
	if since := f.loadingSince.Load(); since != nil && f.page.busy {
		lines = append(lines, "", "The server is loading its model · "+label.Clock(time.Since(*since)))
	}
	if f.page.err != nil {
		for _, line := range cells.Wrap("\n"+cells.Clean(f.page.err.Error()), width) {
			lines = append(lines, f.theme.Danger.Render(line))
		}
	}
	return lines
}

// input is the progress bar or the line being typed, if the page has one.
func (f *form) input(width int) []string {
	switch {
	case f.page.pull != nil:
		return f.page.pull.View(f.theme, width)
	case f.page.filter:
		return []string{"", f.typed.View(f.theme, "› ", "type to filter", width)}
	case f.page.secret:
		dots := strings.Repeat("•", min(utf8.RuneCountInString(f.typed.Value()), max(width-4, 0)))
		return []string{"", f.theme.Accent.Render("› ") + dots + term.Caret}
	case f.page.enter != nil:
		return []string{"", f.typed.View(f.theme, "› ", "", width)}
	default:
		return nil
	}
}

// list keeps the cursor in view, and the pinned choices too if there is room.
func (f *form) list(choices []choice, width, height int) []string {
	column := 0
	for _, c := range choices {
		column = max(column, min(cells.Width(cells.Line(c.label)), width-2))
	}
	rows := func(from, to int) (lines []string) {
		for i := from; i < to; i++ {
			lines = append(lines, widgets.Choice(f.theme, choices[i].label, column, choices[i].note, i == f.cursor))
		}
		return lines
	}
	scroll := func(count, room int) (from, to int) {
		if f.window.Set(choices[:count]); f.cursor < count {
			f.window.Select(f.cursor)
		}
		return f.window.Window(room)
	}
	count, room := len(choices)-len(f.page.pinned), height-len(f.page.pinned)-1
	if room < min(count, 3) || len(f.page.choices) == 0 {
		return rows(scroll(len(choices), height))
	}
	from, to := scroll(count, room)
	gap := widgets.Position(from, room, count)
	if count == 0 {
		gap = "nothing matches"
	}
	return slices.Concat(rows(from, to), []string{f.theme.Muted.Render("  " + gap)}, rows(count, len(choices)))
}

// hints names a key only while it would work.
func (f *form) hints() string {
	var hints []string
	hint := func(when bool, key, does string) {
		if when {
			hints = append(hints, key+" "+f.theme.Muted.Render(does))
		}
	}
	_, choosable := f.choosable()
	hint(true, "ctrl+c", "quit")
	hint(f.page.back != nil && f.page.busy, "esc", "cancel")
	hint(f.page.back != nil && !f.page.busy, "esc", "back")
	hint(len(f.page.pinned) > 0, "↑↓", "move")
	hint(choosable, "enter", "choose")
	hint(f.page.enter != nil, "enter", "use it")
	hint(f.page.yes != nil && f.keyboard.Rested(), "y", "yes, run it")
	hint(f.page.yes != nil && f.keyboard.Rested(), "n", "no")
	return strings.Join(hints, "   ")
}
