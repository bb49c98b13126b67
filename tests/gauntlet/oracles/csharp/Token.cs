// A place in the terms of the gauntlet, whose columns count characters.

using System.Linq;
using Microsoft.CodeAnalysis;

internal sealed record Token(string Path, int Line, int Column)
{
    /// <summary>The name of <c>@class</c> starts after its mark.</summary>
    public static Token Of(SyntaxToken name) => At(name.SyntaxTree!, name.SpanStart + (name.Text.StartsWith('@') ? 1 : 0));

    public static Token At(SyntaxTree tree, int offset)
    {
        var text = tree.GetText();
        var line = text.Lines.GetLineFromPosition(offset);
        var before = text.ToString(new(line.Start, offset - line.Start));
        return new Token(tree.FilePath, line.LineNumber + 1, before.EnumerateRunes().Count() + 1);
    }
}
