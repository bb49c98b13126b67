import com.sun.source.doctree.DocTree;
import com.sun.source.doctree.ParamTree;
import com.sun.source.doctree.ReferenceTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.PackageTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.DocTreePath;
import com.sun.source.util.DocTreePathScanner;
import com.sun.source.util.DocTrees;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.TreeScanner;
import com.sun.tools.javac.tree.DCTree;
import com.sun.tools.javac.tree.JCTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;

/** Enters the names of one file, and of its Javadoc, in the index. */
final class NameScanner extends TreePathScanner<Void, Void> {
  private final Index index;
  private final CompilationUnitTree unit;
  private final DocTrees trees;
  private final String path;
  private final String text;

  NameScanner(Index index, CompilationUnitTree unit) throws IOException {
    this.index = index;
    this.unit = unit;
    trees = DocTrees.instance(index.compilation.task);
    path = index.compilation.pathOf(unit.getSourceFile());
    text = unit.getSourceFile().getCharContent(false).toString();
    index.texts.put(path, text);
  }

  @Override
  public Void visitPackage(PackageTree tree, Void unused) {
    scanJavadoc();
    return super.visitPackage(tree, unused);
  }

  @Override
  public Void visitClass(ClassTree tree, Void unused) {
    index.classes.put(current(), path);
    if (!tree.getSimpleName().isEmpty()) {
      Matcher name = Pattern.compile("\\b(?:class|interface|enum|record)\\s+").matcher(text);
      if (name.find(Math.max(((JCTree) tree).pos, end(tree.getModifiers())))) {
        declare(current(), name.end(), "type");
      }
    }
    scanJavadoc();
    return super.visitClass(tree, unused);
  }

  @Override
  public Void visitMethod(MethodTree tree, Void unused) {
    if (end(tree) < 0) {
      // A constructor that javac made up.
      return null;
    }
    if (current().getKind() == ElementKind.CONSTRUCTOR) {
      use(current().getEnclosingElement(), ((JCTree) tree).pos);
    } else {
      declare(current(), ((JCTree) tree).pos, "method");
    }
    scanJavadoc();
    return super.visitMethod(tree, unused);
  }

  @Override
  public Void visitVariable(VariableTree tree, Void unused) {
    if (current().getKind().isField()) {
      declare(current(), ((JCTree) tree).pos, "field");
      scanJavadoc();
    } else if (current().getKind() == ElementKind.PARAMETER) {
      declare(current(), ((JCTree) tree).pos, "parameter");
    }
    return super.visitVariable(tree, unused);
  }

  @Override
  public Void visitIdentifier(IdentifierTree tree, Void unused) {
    use(current(), end(tree) - tree.getName().length());
    return null;
  }

  @Override
  public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
    use(current(), end(tree) - tree.getIdentifier().length());
    return super.visitMemberSelect(tree, unused);
  }

  @Override
  public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
    use(current(), end(tree) - tree.getName().length());
    return super.visitMemberReference(tree, unused);
  }

  @Override
  public Void visitImport(ImportTree tree, Void unused) {
    if (tree.isStatic() && tree.getQualifiedIdentifier() instanceof MemberSelectTree name) {
      var owner =
          (TypeElement) trees.getElement(new TreePath(getCurrentPath(), name.getExpression()));
      List<Element> imported =
          new ArrayList<>(index.compilation.task.getElements().getAllMembers(owner));
      imported.removeIf(
          it ->
              !it.getSimpleName().equals(name.getIdentifier())
                  || !it.getModifiers().contains(Modifier.STATIC)
                  || it.getModifiers().contains(Modifier.PRIVATE));
      int offset = end(name) - name.getIdentifier().length();
      imported.forEach(member -> use(member, offset));
      index.staticImports.put(tokenAt(offset), imported);
    }
    return super.visitImport(tree, unused);
  }

  private Element current() {
    return trees.getElement(getCurrentPath());
  }

  private int end(Tree tree) {
    return (int) trees.getSourcePositions().getEndPosition(unit, tree);
  }

  private Token tokenAt(int offset) {
    return Token.at(path, text, unit.getLineMap(), offset);
  }

  /** Trees that javac made up spell nothing, and are left out. */
  private boolean use(Element element, int offset) {
    if (element == null || offset < 0) {
      return false;
    }
    Matcher word = Token.WORD.matcher(text).region(offset, text.length());
    boolean isSpelled = word.lookingAt() && element.getSimpleName().contentEquals(word.group());
    if (isSpelled) {
      index.tokens.computeIfAbsent(element, it -> new HashSet<>()).add(tokenAt(offset));
    }
    return isSpelled;
  }

  private void declare(Element element, int offset, String kind) {
    Token token = tokenAt(offset);
    if (use(element, offset) && index.declaredAt.putIfAbsent(token, element) == null) {
      String name = element.getSimpleName().toString();
      index.declarations.add(new Index.Declaration(path, token.line(), token.column(), name, kind));
    }
  }

  private void scanJavadoc() {
    var comment = trees.getDocCommentTree(getCurrentPath());
    if (comment != null) {
      new JavadocScanner().scan(new DocTreePath(getCurrentPath(), comment), null);
    }
  }

  private final class JavadocScanner extends DocTreePathScanner<Void, Void> {
    @Override
    public Void visitParam(ParamTree tag, Void unused) {
      if (current() instanceof ExecutableElement method && !tag.isTypeParameter()) {
        method.getParameters().forEach(parameter -> use(parameter, start(tag.getName())));
      }
      return super.visitParam(tag, unused);
    }

    @Override
    public Void visitReference(ReferenceTree link, Void unused) {
      // Resolving the link is also what gives the types in it their elements.
      Element linked = trees.getElement(getCurrentPath());
      Element member =
          linked != null && linked.getKind() == ElementKind.CONSTRUCTOR
              ? linked.getEnclosingElement()
              : linked;
      Map<String, Element> types = typesIn((DCTree.DCReference) link);
      int end =
          (int)
              trees
                  .getSourcePositions()
                  .getEndPosition(unit, getCurrentPath().getDocComment(), link);
      for (var word : Token.WORD.matcher(text).region(start(link), end).results().toList()) {
        boolean isMember = text.charAt(word.start() - 1) == '#' || word.end() == end;
        if (!(isMember && use(member, word.start()))
            && !use(types.get(word.group()), word.start())) {
          index
              .deadLinks
              .computeIfAbsent(word.group(), it -> new HashSet<>())
              .add(tokenAt(word.start()));
        }
      }
      return null;
    }

    private Map<String, Element> typesIn(DCTree.DCReference link) {
      Map<String, Element> types = new HashMap<>();
      var collector =
          new TreeScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void unused) {
              if (tree != null
                  && trees.getElement(new TreePath(new TreePath(unit), tree))
                      instanceof TypeElement type) {
                types.put(type.getSimpleName().toString(), type);
              }
              return super.scan(tree, unused);
            }
          };
      collector.scan(link.qualifierExpression, null);
      collector.scan(link.paramTypes, null);
      return types;
    }

    private int start(DocTree tree) {
      return (int)
          trees.getSourcePositions().getStartPosition(unit, getCurrentPath().getDocComment(), tree);
    }
  }
}
