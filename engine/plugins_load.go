package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/skill"
)

const loadToolLead = "Get one of these further tools, and then call it. Use it when the user asks for what one of them does:"

func sizeOf(tool tools.Tool) int {
	return tokens.Count(tool.Name, tool.Description, string(tool.Schema))
}

func toolMenu(all []tools.Tool) (m menu) {
	for _, tool := range all {
		m = append(m, menuItem{tool.Name, tool.Description})
	}
	return m
}

// offerPlugins gives their tools whole if they fit a tenth of the window. Else it gives their names, and whole
// those that were loaded last: as many as fit a fifth, and one at the least.
func offerPlugins(all []tools.Tool, session journal.Session, prefix journal.Prefix) (offered []journal.Tool) {
	size := 0
	for _, tool := range all {
		size += sizeOf(tool)
		offered = append(offered, described(tool))
	}
	if size <= windowOf(prefix)/10 {
		return offered
	}
	offered, room := nil, windowOf(prefix)/5
	for _, name := range slices.Backward(session.LoadedTools) {
		if i := slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name == name }); i >= 0 {
			if room -= sizeOf(all[i]); room < 0 && offered != nil {
				break
			}
			offered = slices.Insert(offered, 0, described(all[i]))
		}
	}
	return slices.Insert(offered, 0, toolMenu(all).tool(skill.LoadTool, loadToolLead, prefix))
}

func (t *task) prepareLoadTool(name string) (tools.Action, error) {
	all := t.session.engine.pluginTools(t.log.task().Workspace)
	named := slices.DeleteFunc(slices.Clone(all), func(tool tools.Tool) bool { return tool.Name != name && !strings.HasSuffix(tool.Name, "__"+name) })
	if len(named) != 1 {
		return tools.Action{}, toolMenu(all).lacks("further tool", name)
	}
	name = named[0].Name
	return tools.Action{Effect: tools.Read, Subject: name, Run: func(context.Context) tools.Result {
		t.loadTools(name)
		return tools.Result{Output: fmt.Sprintf("%s is now among your tools. Nothing is done yet: call it next.", name), Note: "loaded"}
	}}, nil
}

func (t *task) loadTools(names ...string) {
	prefix := t.log.session().Prefix
	if names = slices.DeleteFunc(names, prefix.Offers); len(names) > 0 && prefix.Offers(skill.LoadTool) {
		t.log.record(journal.Loaded{Tools: names})
		t.equip()
	}
}

// loadNamedTools saves a round for each that the user has named. One plain word, such as "echo", is too likely to be chance.
func (t *task) loadNamedTools(message string) {
	if len(t.config.Plugins) == 0 {
		return
	}
	words := pathLike().FindAllString(message[:min(len(message), mostScanned)], -1)
	var named []string
	for _, tool := range t.session.engine.pluginTools(t.log.task().Workspace) {
		_, own, _ := strings.Cut(tool.Name, "__")
		if slices.Contains(words, tool.Name) || strings.ContainsAny(own, "_-") && slices.Contains(words, own) && !t.log.session().Prefix.Offers(own) {
			named = append(named, tool.Name)
		}
	}
	t.loadTools(named...)
}
