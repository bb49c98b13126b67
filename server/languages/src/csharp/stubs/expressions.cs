namespace System.Linq.Expressions;

public abstract class Expression { }
public abstract class LambdaExpression : Expression { }
public class Expression<D> : LambdaExpression { public D Compile(); }
