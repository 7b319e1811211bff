using System.Collections.Generic;
using UnityEngine;

namespace Tickwire
{
    /// <summary>
    /// Owns a client: polls it in each frame before other scripts run, and disposes of it when it
    /// is disabled, as when play mode ends.
    /// </summary>
    [DefaultExecutionOrder(-100)]
    public class TickwireBehaviour : MonoBehaviour
    {
        /// <summary>As in <see cref="ClientOptions"/>.</summary>
        [Tooltip("The server's host:port")]
        public string Address = "127.0.0.1:7777";

        /// <summary>As in <see cref="ClientOptions"/>.</summary>
        [Tooltip("Empty for the default session")]
        public string Session = "";

        /// <summary>As in <see cref="ClientOptions"/>.</summary>
        public string PlayerName = "";

        /// <summary>Null unless it has been asked to connect.</summary>
        public Client Client { get; private set; }

        /// <summary>Starts to connect, with the settings in the inspector.</summary>
        public Client Connect(IEnumerable<Description> structs) => Connect(new ClientOptions
        {
            Address = Address,
            Session = Session,
            Name = PlayerName,
            Structs = structs,
        });

        /// <summary>Starts to connect, in place of any earlier client.</summary>
        public Client Connect(ClientOptions options)
        {
            Disconnect();
            Application.runInBackground = true; // a client that is not polled loses its connection
            return Client = new Client(options);
        }

        /// <summary>Leaves the session.</summary>
        public void Disconnect()
        {
            Client leaving = Client;
            Client = null;
            leaving?.Dispose();
        }

        void Update() => Client?.Poll();

        void OnDisable() => Disconnect();
    }
}
