// Every identifier of a solution, and what Roslyn binds it to.

using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

internal sealed record Declaration(string Path, int Line, int Column, string Name, string Kind);

/// <summary>An identifier in one of the compilations that have its file.</summary>
internal sealed record Name(SyntaxToken Syntax, SemanticModel Model)
{
    public SyntaxNode Node => Syntax.Parent!;

    public ISymbol? Declared => Node is SimpleNameSyntax ? null : Model.GetDeclaredSymbol(Node);

    public SymbolInfo Binding => Model.GetSymbolInfo(Node);

    /// <summary>None if it does not bind.</summary>
    public IEnumerable<ISymbol> Symbols()
    {
        var binding = Binding;
        var isNameOf = binding is { CandidateReason: CandidateReason.MemberGroup, CandidateSymbols.Length: 1 };
        var symbol = Declared ?? Model.GetAliasInfo(Node) ?? (isNameOf ? binding.CandidateSymbols[0] : binding.Symbol);
        // Such a name is also a label for what it declares.
        ISymbol? labelled = Node.Parent switch
        {
            NameEqualsSyntax { Parent: AnonymousObjectMemberDeclaratorSyntax member } => Model.GetDeclaredSymbol(member),
            NameEqualsSyntax { Parent: UsingDirectiveSyntax directive } => Model.GetDeclaredSymbol(directive),
            _ => null,
        };
        return new[] { symbol, labelled }.OfType<ISymbol>().Where(it => it is not IErrorTypeSymbol);
    }
}

internal sealed class Names
{
    private readonly SemanticModel[] models;
    private readonly ILookup<string, Name> spelling;

    public Names(Solution solution)
    {
        models = [.. solution.Compilations.SelectMany(unit => unit.SyntaxTrees.Select(tree => unit.GetSemanticModel(tree)))];
        static IEnumerable<Name> NamesIn(SemanticModel model) =>
            from token in model.SyntaxTree.GetRoot().DescendantTokens(descendIntoTrivia: true)
            where token.IsKind(SyntaxKind.IdentifierToken) && !token.IsMissing && token.Parent is not XmlNameSyntax
            select new Name(token, model);
        spelling = models.SelectMany(NamesIn).ToLookup(it => it.Syntax.ValueText);
        Types = [.. models.SelectMany(model =>
            model.SyntaxTree.GetRoot().DescendantNodes(it => it is not BlockSyntax).OfType<TypeDeclarationSyntax>().Select(it => model.GetDeclaredSymbol(it)!))];
        Trivia = [.. models.Select(it => it.SyntaxTree).SelectMany(tree => tree.GetRoot().DescendantTrivia().Where(it => it.IsKind(SyntaxKind.DisabledTextTrivia) || it.GetStructure() is DocumentationCommentTriviaSyntax))];
    }

    public INamedTypeSymbol[] Types { get; }

    /// <summary>The code that an <c>#if</c> leaves out, and the documentation comments.</summary>
    public SyntaxTrivia[] Trivia { get; }

    public IEnumerable<Name> Spelling(string word) => spelling[word];

    public IEnumerable<Declaration> Declarations() =>
        (from name in spelling.SelectMany(it => it)
         let kind = KindOf(name.Node)
         where kind is not null && name.Syntax.ValueText != "_"
         let token = Token.Of(name.Syntax)
         select new Declaration(token.Path, token.Line, token.Column, name.Syntax.ValueText, kind)).Distinct();

    private static string? KindOf(SyntaxNode node) => node switch
    {
        BaseTypeDeclarationSyntax or DelegateDeclarationSyntax => "type",
        MethodDeclarationSyntax => "method",
        LocalFunctionStatementSyntax => "function",
        PropertyDeclarationSyntax or EventDeclarationSyntax or EnumMemberDeclarationSyntax => "field",
        VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax } => "field",
        ParameterSyntax => "parameter",
        _ => null,
    };
}
