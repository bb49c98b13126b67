// The compilations of some project files, each in its configuration for debugging, and their errors.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

internal sealed class Solution
{
    private sealed record Unit(CSharpCompilation Compilation, MetadataReference[] Libraries, HashSet<string> Uses);

    /// <summary>Members that code can use without spelling them.</summary>
    private static readonly Regex Implied = new(
        "^(Add|Current|Deconstruct|Dispose.*|Get.*Enumerator|GetAwaiter|GetResult|IsCompleted|MoveNext.*|Count|Length|Slice|Select.*|Where|.*Join|.*By.*|Cast)$");

    private readonly string original;
    private readonly MetadataReference[] framework;
    /// <summary>Each comes after those that it uses.</summary>
    private readonly OrderedDictionary<string, Unit> units = [];

    public Solution(string original, string references, string[] projects)
    {
        this.original = original;
        framework = [.. references.Split(':').SelectMany(it => Directory.GetFiles(it, "*.dll")).Select(it => MetadataReference.CreateFromFile(it))];
        Array.ForEach(projects, it => Load(Path.GetFullPath(it, original)));
    }

    public IEnumerable<CSharpCompilation> Compilations => units.Values.Select(it => it.Compilation);

    public IEnumerable<string> Paths => Compilations.SelectMany(it => it.SyntaxTrees).Select(it => it.FilePath).Distinct();

    /// <summary>
    /// Every declaration is checked, and the bodies of the files that changed or spell a word that a change replaced.
    /// </summary>
    public List<string> Errors(HashSet<string> changed)
    {
        var edited = changed.ToDictionary(it => it, Read);
        var replaced = edited.Values.SelectMany(it => Regex.Matches(it, @"\b(\w+?)(Attribute)?907\b")).Select(it => it.Groups[1].Value).ToHashSet();
        var checksAll = replaced.Count == 0 || replaced.Any(Implied.IsMatch);
        var rebuilt = new Dictionary<string, CSharpCompilation>();
        var errors = new List<Diagnostic>();
        foreach (var (path, unit) in units)
        {
            var compilation = unit.Compilation;
            var stale = compilation.SyntaxTrees.Where(it => changed.Contains(it.FilePath)).ToList();
            stale.ForEach(it => compilation = compilation.ReplaceSyntaxTree(it, Parse(edited[it.FilePath], it.FilePath, it.Options)));
            if (unit.Uses.Any(it => rebuilt[it] != units[it].Compilation))
            {
                compilation = compilation.WithReferences(unit.Libraries.Concat(unit.Uses.Select(it => rebuilt[it].ToMetadataReference())));
            }
            rebuilt[path] = compilation;
            if (changed.Count > 0 && compilation == unit.Compilation)
            {
                continue;
            }
            bool IsAffected(SyntaxTree tree) => checksAll || changed.Contains(tree.FilePath) || replaced.Any(tree.ToString().Contains);
            errors.AddRange(compilation.GetParseDiagnostics().Concat(compilation.GetDeclarationDiagnostics()));
            errors.AddRange(compilation.SyntaxTrees.Where(IsAffected).SelectMany(it => compilation.GetSemanticModel(it).GetMethodBodyDiagnostics()));
        }
        return [.. errors.Where(it => it.Severity == DiagnosticSeverity.Error).Select(Describe)];
    }

    private static string Describe(Diagnostic error)
    {
        var place = error.Location.GetLineSpan();
        return $"{place.Path}:{place.StartLinePosition.Line + 1}: {error.Id}: {error.GetMessage(CultureInfo.InvariantCulture)}";
    }

    private static string Read(string path) => File.ReadAllText(path, Encoding.UTF8);

    private static SyntaxTree Parse(string text, string path, ParseOptions options) =>
        CSharpSyntaxTree.ParseText(text, (CSharpParseOptions)options, path);

    private Unit Load(string path)
    {
        if (units.TryGetValue(path, out var known))
        {
            return known;
        }
        var folder = Path.GetDirectoryName(path)!;
        var project = XDocument.Load(path).Root!;
        IEnumerable<XElement> Elements(string name) => project.Descendants().Where(it => it.Name.LocalName == name);
        IEnumerable<string> Existing(IEnumerable<string> written) =>
            written.Select(it => Path.GetFullPath(it.Replace('\\', '/'), folder)).Where(File.Exists);
        IEnumerable<string> Items(string name, string verb) => Existing(Elements(name).Attributes(verb).Select(it => it.Value));

        MetadataReference[] libraries = [.. framework, .. Existing(Elements("HintPath").Select(it => it.Value)).Select(it => MetadataReference.CreateFromFile(it))];
        var uses = Items("ProjectReference", "Include").ToList().SelectMany(it => Load(it).Uses.Append(it)).ToHashSet();
        var found = project.Attribute("Sdk") is null ? [] : Directory.GetFiles(folder, "*.cs", SearchOption.AllDirectories);
        var files = found.Except(Items("Compile", "Remove")).Union(Items("Compile", "Include")).Order(StringComparer.Ordinal);
        var constants = Elements("DefineConstants").FirstOrDefault(it => it.Parent!.Attribute("Condition")?.Value.Contains("Debug") ?? true);
        var symbols = (constants?.Value ?? "").Split(';', ',').Where(SyntaxFacts.IsValidIdentifier);
        var options = new CSharpParseOptions(LanguageVersion.CSharp13, DocumentationMode.Parse, preprocessorSymbols: symbols);
        var compilation = CSharpCompilation.Create(
            Elements("AssemblyName").FirstOrDefault()?.Value ?? Path.GetFileNameWithoutExtension(path),
            files.Select(it => Parse(Read(it), Path.GetRelativePath(original, it), options)),
            libraries.Concat(uses.Select(it => units[it].Compilation.ToMetadataReference())),
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
        return units[path] = new Unit(compilation, libraries, uses);
    }
}
