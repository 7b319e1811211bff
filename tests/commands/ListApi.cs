// Prints each public member of the binding that it is compiled with.
using System;
using System.Reflection;

static class ListApi
{
    static void Main()
    {
        const BindingFlags Own = BindingFlags.Public | BindingFlags.DeclaredOnly |
                                 BindingFlags.Instance | BindingFlags.Static;
        foreach (Type type in typeof(Tickwire.Client).Assembly.GetExportedTypes())
        {
            foreach (MemberInfo member in type.GetMembers(Own))
            {
                if (member is PropertyInfo || member is EventInfo)
                    continue; // its accessors are listed
                var field = member as FieldInfo;
                string value = field?.IsLiteral == true ? " = " + field.GetRawConstantValue() : "";
                Console.WriteLine($"{type}: {member}{value}".Replace("Tickwire.", "").Replace("System.", ""));
            }
        }
    }
}
