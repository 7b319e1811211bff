// Start `tickwired --game game.lua`, add this to an empty object, and press Play.
// Types.cs is from `tickwire-ctl types csharp --game game.lua --output Types.cs`.
using System.Collections.Generic;
using Tickwire;
using UnityEngine;

namespace Dots
{
    [RequireComponent(typeof(TickwireBehaviour))]
    public class DotsSample : MonoBehaviour
    {
        readonly Dictionary<Entity, GameObject> dots = new Dictionary<Entity, GameObject>();
        TickwireBehaviour connection;

        void Start()
        {
            connection = GetComponent<TickwireBehaviour>();
            Client client = connection.Connect(Schema.All);
            client.Predict = Walk;
            client.OnAdded<Position>(
                entity => dots[entity] = GameObject.CreatePrimitive(PrimitiveType.Sphere));
            client.OnRemoved<Position>((entity, last) =>
            {
                Destroy(dots[entity]);
                dots.Remove(entity);
            });
            client.StateChanged += state => Debug.Log($"{state} {client.Error}");
        }

        void Update()
        {
            Client client = connection.Client;
            if (client == null)
                return;
            client.SendInput(new Stick
            {
                X = (sbyte)Input.GetAxisRaw("Horizontal"),
                Y = (sbyte)Input.GetAxisRaw("Vertical"),
            });
            foreach (Row<Position> row in client.Each<Position>())
                dots[row.Entity].transform.position = new Vector3(row.Value.X, row.Value.Y, 0);
        }

        // The same as the game's "walk". Lua computes with doubles, so this does too.
        static void Walk(Step step)
        {
            Stick input = step.GetInput<Stick>();
            Position position = step.Get<Position>();
            position.X = (float)(position.X + 5.0 * input.X * step.DeltaTime);
            position.Y = (float)(position.Y + 5.0 * input.Y * step.DeltaTime);
            step.Set(position);
        }
    }
}
