// Answers the gauntlet's questions with Roslyn. The arguments are an untouched copy of the project, the
// folders of the reference assemblies with colons between them, and the project files to build.

using System;
using System.Linq;
using System.Text.Json;

var solution = new Solution(args[0], args[1], args[2..]);
var names = new Lazy<Names>(() => new Names(solution));
while (Console.ReadLine() is { } line)
{
    var question = JsonDocument.Parse(line).RootElement;
    string Text(string key) => question.GetProperty(key).GetString()!;
    int Number(string key) => question.GetProperty(key).GetInt32();
    object answer = Text("ask") switch
    {
        "survey" => new { Files = solution.Paths, Declarations = names.Value.Declarations() },
        "family" => Family.Of(names.Value, new Token(Text("path"), Number("line"), Number("column")), Text("name")),
        "check" => new { Errors = solution.Errors([.. question.GetProperty("changed").EnumerateArray().Select(it => it.GetString()!)]) },
        var other => throw new ArgumentException($"no such question: {other}"),
    };
    Console.WriteLine(JsonSerializer.Serialize(answer, JsonSerializerOptions.Web));
}
