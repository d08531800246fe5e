package dev.tally.decode.expression;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelSource;
import dev.cel.common.CelSourceLocation;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelMutableExpr;
import dev.cel.common.ast.CelMutableExprConverter;
import dev.cel.common.navigation.CelNavigableMutableExpr;
import dev.cel.common.types.CelType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompiler;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelStringExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.parser.CelUnparserFactory;
import dev.tally.decode.expression.function.Functions;
import dev.tally.fault.SettingException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression that CEL has parsed and type-checked. */
final class CheckedExpression {
    /** Null is made a variable of any type, as CEL would refuse {@code sold ? 'sale' : null}. */
    static final String NULL = "null";

    static final CelOptions OPTIONS = CelOptions.current()
            .populateMacroCalls(true)
            .enableHeterogeneousNumericComparisons(true)
            .build();

    private static final MapType TEXTS = MapType.create(SimpleType.STRING, SimpleType.STRING);
    private static final CelCompiler COMPILER = CelCompilerFactory.standardCelCompilerBuilder()
            .setOptions(OPTIONS)
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addLibraries(CelExtensions.optional(), CelExtensions.bindings(), CelExtensions.regex(), strings())
            .addFunctionDeclarations(Functions.declarations())
            .addVar("record", SimpleType.DYN)
            .addVar("key", SimpleType.DYN)
            .addVar("headers", MapType.create(SimpleType.STRING, SimpleType.DYN))
            .addVar("tables", MapType.create(SimpleType.STRING, TEXTS))
            .addVar(NULL, SimpleType.DYN)
            .build();

    private final CelAbstractSyntaxTree ast;

    /** @throws SettingException with the fault's place marked */
    CheckedExpression(String text) {
        try {
            CelAbstractSyntaxTree parsed = COMPILER.parse(text).getAst();
            CelMutableExpr root = CelMutableExprConverter.fromCelExpr(parsed.getExpr());
            CelNavigableMutableExpr.fromExpr(root)
                    .allNodes()
                    .map(CelNavigableMutableExpr::expr)
                    .filter(node -> node.getKind() == CelExpr.ExprKind.Kind.CONSTANT
                            && node.constant().getKind() == CelConstant.Kind.NULL_VALUE)
                    .toList()
                    .forEach(node -> node.setIdent(CelMutableExpr.CelMutableIdent.create(NULL)));
            ast = COMPILER.check(CelAbstractSyntaxTree.newParsedAst(
                            CelMutableExprConverter.fromMutableExpr(root), parsed.getSource()))
                    .getAst();
        } catch (CelValidationException e) {
            CelIssue first = e.getErrors().get(0);
            CelSourceLocation at = first.getSourceLocation();
            int linesBefore = Stream.of(text.split("\n", -1))
                    .limit(Math.max(0, at.getLine() - 1))
                    .mapToInt(line -> line.codePointCount(0, line.length()) + 1)
                    .sum();
            throw marked(text, linesBefore + Math.max(0, at.getColumn()), explain(first.getMessage()));
        }
    }

    /** Not format, whose output cannot be bounded beforehand. */
    static CelStringExtensions strings() {
        return CelExtensions.strings(Arrays.stream(CelStringExtensions.Function.values())
                .filter(function -> function != CelStringExtensions.Function.FORMAT)
                .collect(Collectors.toSet()));
    }

    private static String explain(String message) {
        String plain = message.replace(" (in container '')", "");
        return plain.startsWith("undeclared reference")
                ? plain + " (no such function or variable: a field is record.NAME)"
                : plain;
    }

    /** The mark stands in the text, as a failure is shown on one line. The offset is in code points. */
    private static SettingException marked(String text, int offset, String fault) {
        int at = text.offsetByCodePoints(0, Math.max(0, Math.min(offset, text.codePointCount(0, text.length()))));
        String marked = text.substring(0, at) + "<HERE>" + text.substring(at);
        return new SettingException(
                fault + ", at character " + (offset + 1) + " of `" + marked.replaceAll("\\s*\n\\s*", " ") + "`");
    }

    SettingException fault(CelExpr at, String fault) {
        CelSource source = ast.getSource();
        return marked(source.getContent().toString(), source.getPositionsMap().getOrDefault(at.id(), 0), fault);
    }

    CelExpr root() {
        return ast.getExpr();
    }

    CelType type(CelExpr part) {
        return ast.getType(part.id()).orElse(SimpleType.DYN);
    }

    String text(CelExpr part) {
        return CelUnparserFactory.newUnparser().unparse(CelAbstractSyntaxTree.newParsedAst(part, ast.getSource()));
    }

    /** Empty unless the part is a call. */
    static String function(CelExpr part) {
        return part.callOrDefault().function();
    }

    /** Of a call, with its receiver first. */
    static List<CelExpr> arguments(CelExpr part) {
        return Stream.concat(part.callOrDefault().target().stream(), part.callOrDefault().args().stream())
                .toList();
    }

    static @Nullable String literalText(CelExpr part) {
        return part.constantOrDefault().getKind() == CelConstant.Kind.STRING_VALUE
                ? part.constant().stringValue()
                : null;
    }
}
