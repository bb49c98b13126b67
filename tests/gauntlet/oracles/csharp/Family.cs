// The tokens that must change with a declaration.

using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

internal sealed record TokenApart(string Path, int Line, int Column, string Rule);

internal sealed record Family(HashSet<Token> Tokens, List<TokenApart> Apart, string? Refusal)
{
    private const string Outside = "outside ";

    public static Family Of(Names names, Token declaration, string word)
    {
        var uses = names.Spelling(word).Select(it => (Name: it, Token: Token.Of(it.Syntax), Keys: it.Symbols().Select(Key).ToList())).ToList();
        var ties = Ties(names, word).SelectMany(it => new[] { it, (it.Item2, it.Item1) }).ToLookup(it => it.Item1, it => it.Item2);
        var target = uses.First(it => it.Token == declaration).Keys[0];
        var members = Reach(target, it => ties[it].Where(other => !IsOutside(other)));
        var relatives = Reach(target, it => ties[it]).Except(members).ToHashSet();

        var family = new Family([], [], relatives.Count == 0 ? null : "it overrides or implements a member outside the project");
        foreach (var (name, token, keys) in uses)
        {
            if (keys.Any(members.Contains))
            {
                family.Tokens.Add(token);
            }
            else if (keys.Any(relatives.Contains))
            {
                family.SetApart(token, "related only through a member outside the project");
            }
            else if (keys.Count == 0)
            {
                family.SetApart(token, WhyUnbound(name));
            }
        }
        family.Apart.RemoveAll(it => family.Tokens.Contains(new Token(it.Path, it.Line, it.Column)));
        family.SetTriviaApart(names, word);
        return family;
    }

    private static string WhyUnbound(Name name) => name.Binding.CandidateReason switch
    {
        _ when name.Node.IsPartOfStructuredTrivia() => "in a link or a directive that the tool cannot resolve",
        CandidateReason.MemberGroup => "a nameof of several overloads",
        CandidateReason.LateBound => "bound at run time",
        _ => "the tool cannot bind it, for lack of a library",
    };

    private void SetTriviaApart(Names names, string word)
    {
        var anywhere = new Regex($@"\b{word}\b");
        var inIdentifierString = new Regex($@"(?<=cref\s*=\s*[""'][A-Z]:[^""']*)\b{word}\b");
        foreach (var trivia in names.Trivia)
        {
            var isLeftOut = trivia.IsKind(SyntaxKind.DisabledTextTrivia);
            foreach (Match match in (isLeftOut ? anywhere : inIdentifierString).Matches(trivia.ToFullString()))
            {
                var rule = isLeftOut ? "in a branch that the tool's build leaves out" : "in a link that the tool does not check";
                SetApart(Token.At(trivia.SyntaxTree!, trivia.FullSpan.Start + match.Index), rule);
            }
        }
    }

    private void SetApart(Token token, string rule) => Apart.Add(new TokenApart(token.Path, token.Line, token.Column, rule));

    private static bool IsOutside(string key) => key.StartsWith(Outside, System.StringComparison.Ordinal);

    /// <summary>The same for a symbol in every compilation that has its file or refers to it.</summary>
    private static string Key(ISymbol symbol)
    {
        var definition = symbol switch
        {
            IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor or MethodKind.Destructor } => symbol.ContainingType,
            IMethodSymbol method => method.ReducedFrom ?? method.PartialDefinitionPart ?? method,
            IParameterSymbol { ContainingSymbol: IMethodSymbol { PartialDefinitionPart: { } other } } parameter => other.Parameters[parameter.Ordinal],
            IParameterSymbol { ContainingSymbol: IMethodSymbol { Name: "Deconstruct", IsImplicitlyDeclared: true } } part =>
                part.ContainingType.GetMembers(part.Name).FirstOrDefault(part),
            IPropertySymbol property => property.PartialDefinitionPart ?? property,
            IAliasSymbol alias when alias.Name == alias.Target.Name => alias.Target,
            _ => symbol,
        };
        // A record's parameter and its property have one place, and so one key.
        var place = definition.OriginalDefinition.Locations.FirstOrDefault(it => it.IsInSource);
        return place is null ? Outside + definition.OriginalDefinition.ToDisplayString() : $"{place.SourceTree!.FilePath}:{place.SourceSpan.Start}";
    }

    private static IEnumerable<(string, string)> Ties(Names names, string word)
    {
        foreach (var type in names.Types)
        {
            foreach (var member in type.GetMembers(word))
            {
                ISymbol? overridden = member switch
                {
                    IMethodSymbol method => method.OverriddenMethod,
                    IPropertySymbol property => property.OverriddenProperty,
                    IEventSymbol raised => raised.OverriddenEvent,
                    _ => null,
                };
                if (overridden is not null)
                {
                    yield return (Key(member), Key(overridden));
                }
            }
            // A record's parameter stands for the property of its name, also for one that is inherited or written out.
            var primary = type.InstanceConstructors.Where(it => type.IsRecord && it.DeclaringSyntaxReferences.Any(it => it.GetSyntax() is RecordDeclarationSyntax));
            foreach (var parameter in primary.SelectMany(it => it.Parameters).Where(it => it.Name == word))
            {
                for (var holder = type; holder is not null; holder = holder.BaseType)
                {
                    foreach (var property in holder.GetMembers(word).OfType<IPropertySymbol>())
                    {
                        yield return (Key(parameter), Key(property));
                    }
                }
            }
            foreach (var required in type.AllInterfaces.SelectMany(it => it.GetMembers(word)))
            {
                if (type.FindImplementationForInterfaceMember(required) is { } implementation)
                {
                    yield return (Key(implementation), Key(required));
                }
            }
        }
    }

    private static HashSet<string> Reach(string start, System.Func<string, IEnumerable<string>> next)
    {
        var reached = new HashSet<string> { start };
        var waiting = new Queue<string>(reached);
        while (waiting.TryDequeue(out var key))
        {
            next(key).Where(reached.Add).ToList().ForEach(waiting.Enqueue);
        }
        return reached;
    }
}
