AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Drover's service on Lambda. See docs/aws.md.

Parameters:
  DatabaseUrl:
    Description: The postgres:// URL of an existing database. Empty creates Aurora Serverless v2 and its network.
    Type: String
    Default: ""
    NoEcho: true
    AllowedPattern: (postgres(ql)?://\S+)?
    ConstraintDescription: must be a postgres:// URL, or empty
  SubnetIds:
    Description: For an existing database in a VPC, private subnets that reach it and, through NAT, the internet. Separate them with commas.
    Type: String
    Default: ""
    AllowedPattern: (subnet-\w+(,subnet-\w+)*)?
  SecurityGroupId:
    Description: With SubnetIds, a security group that the database admits.
    Type: String
    Default: ""
    AllowedPattern: (sg-\w+)?
  AuroraVersion:
    Description: The version of Aurora PostgreSQL. It pauses when idle from 16.3 on.
    Type: String
    Default: "16.8"
  AuroraMaxCapacity:
    Description: The most capacity units that Aurora may scale to.
    Type: Number
    Default: 4
    MinValue: 1
  GitHubUrl:
    Description: The address of Enterprise Server or a ghe.com site.
    Type: String
    Default: https://github.com
  PublicUrl:
    Description: The address of a proxy in front of the function URL, if there is one.
    Type: String
    Default: ""
    AllowedPattern: (https://[^/\s]+/?)?
    ConstraintDescription: must be an https:// address without a path, or empty
  PaceSeconds:
    Description: The time between an idle runner's calls, and so the longest that a job waits for one.
    Type: Number
    Default: 15
    MinValue: 1
    MaxValue: 300
  SweepMinutes:
    Description: The time between looks at GitHub for what no webhook told of. Each wakes the database.
    Type: Number
    Default: 60
    MinValue: 2
  LogDays: {Description: How long logs are kept., Type: Number, Default: 30, AllowedValues: [1, 7, 14, 30, 90, 180, 365]}
  HistoryDays: {Description: How long events and attempts are kept. 0 is for ever., Type: Number, Default: 365, MinValue: 0}
  TranscriptDays: {Description: How long transcripts are kept. 0 is as long as history., Type: Number, Default: 30, MinValue: 0}
  AlarmEmail: {Description: An address that is told of alarms., Type: String, Default: ""}

Rules:
  OwnNetwork:
    RuleCondition: !Not [!Equals [!Ref SubnetIds, ""]]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref DatabaseUrl, ""]], !Not [!Equals [!Ref SecurityGroupId, ""]]]
        AssertDescription: SubnetIds needs DatabaseUrl and SecurityGroupId.

Conditions:
  Aurora: !Equals [!Ref DatabaseUrl, ""]
  InVpc: !Or [!Condition Aurora, !Not [!Equals [!Ref SubnetIds, ""]]]
  Emailed: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    CodeUri: dist/lambda
    Runtime: provided.al2023
    Architectures: [arm64]
    MemorySize: 512
    Environment:
      Variables:
        DROVER_QUEUE_URL: !Ref Queue
        DROVER_STORE_SECRET_ID: !Ref StoreSecret
        DROVER_APP_SECRET_ID: !Ref AppSecret
        DROVER_ACCOUNTS_SECRET_ID: !Ref AccountsSecret
    VpcConfig: !If
      - Aurora
      - {SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB], SecurityGroupIds: [!Ref FunctionGroup]}
      - !If [InVpc, {SubnetIds: !Split [",", !Ref SubnetIds], SecurityGroupIds: [!Ref SecurityGroupId]}, !Ref AWS::NoValue]

Resources:
  # The service

  Web:
    Type: AWS::Serverless::Function
    Properties:
      Handler: web
      Role: !GetAtt WebRole.Arn
      Timeout: 60
      LoggingConfig: {LogGroup: !Ref WebLogs}
      # Drover checks signatures and tokens itself; GitHub cannot sign for IAM.
      FunctionUrlConfig: {AuthType: NONE, InvokeMode: BUFFERED}
      Environment:
        Variables:
          DROVER_SETUP_SECRET_ID: !Ref SetupSecret
          DROVER_PACE: !Sub ${PaceSeconds}s
          DROVER_GITHUB_URL: !Ref GitHubUrl
          DROVER_PUBLIC_URL: !Ref PublicUrl

  Worker:
    Type: AWS::Serverless::Function
    Properties:
      Handler: worker
      Role: !GetAtt WorkerRole.Arn
      Timeout: 300
      LoggingConfig: {LogGroup: !Ref WorkerLogs}
      # Each run orders the next through the queue, which Lambda would take for a runaway loop.
      RecursiveLoop: Allow
      Environment:
        Variables:
          DROVER_POLL: !Sub ${SweepMinutes}m
          DROVER_HISTORY_DAYS: !Ref HistoryDays
          DROVER_TRANSCRIPT_DAYS: !Ref TranscriptDays
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 4}
        Sweep:
          Type: Schedule
          Properties:
            Schedule: !Sub rate(${SweepMinutes} minutes)
            Input: '{"sweep": true}'

  Queue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 360
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 5}

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  AppSecret:
    Type: AWS::SecretsManager::Secret
    # GitHub gives the App's key out once.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties: {Description: The credentials of Drover's GitHub App. Setup fills them in.}

  AccountsSecret:
    Type: AWS::SecretsManager::Secret
    Properties: {Description: "Drover's copy of the accounts that it serves, so that a stranger's webhook wakes no database."}

  SetupSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The secret in Drover's setup link.
      GenerateSecretString: {PasswordLength: 32, ExcludePunctuation: true}

  StoreSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The URL of Drover's database.
      # Aurora pauses only with no connection open, and a frozen function closes none.
      SecretString: !If
        - Aurora
        - !Sub postgres://drover:{{resolve:secretsmanager:${DatabasePassword}}}@${DatabaseInstance.Endpoint.Address}/drover?sslmode=require&idle_session_timeout=60s
        - !Ref DatabaseUrl

  # Permissions

  WebRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns:
        - !If [InVpc, !Sub "arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole", !Ref AWS::NoValue]
      Policies:
        - PolicyName: drover
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [sqs:SendMessage], Resource: [!GetAtt Queue.Arn]}
              - {Effect: Allow, Action: [secretsmanager:GetSecretValue], Resource: [!Ref StoreSecret, !Ref AppSecret, !Ref AccountsSecret, !Ref SetupSecret]}
              - {Effect: Allow, Action: [secretsmanager:PutSecretValue], Resource: [!Ref AppSecret]}
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: [!GetAtt WebLogs.Arn]}

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns:
        - !If [InVpc, !Sub "arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole", !Ref AWS::NoValue]
      Policies:
        - PolicyName: drover
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [sqs:SendMessage, sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes], Resource: [!GetAtt Queue.Arn]}
              - {Effect: Allow, Action: [secretsmanager:GetSecretValue], Resource: [!Ref StoreSecret, !Ref AppSecret, !Ref AccountsSecret]}
              - {Effect: Allow, Action: [secretsmanager:PutSecretValue], Resource: [!Ref AccountsSecret]}
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: [!GetAtt WorkerLogs.Arn]}

  # Logs and alarms

  WebLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogDays}

  WorkerLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogDays}

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: Emailed
    Properties: {TopicArn: !Ref Alarms, Protocol: email, Endpoint: !Ref AlarmEmail}

  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: "A message has failed five times. The worker's log says why.", AlarmActions: [!Ref Alarms],
      Namespace: AWS/SQS, MetricName: ApproximateNumberOfMessagesVisible, Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}],
      Statistic: Maximum, Period: 300, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching}

  BacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: "A message has waited half an hour, so the worker is not keeping up.", AlarmActions: [!Ref Alarms],
      Namespace: AWS/SQS, MetricName: ApproximateAgeOfOldestMessage, Dimensions: [{Name: QueueName, Value: !GetAtt Queue.QueueName}],
      Statistic: Maximum, Period: 300, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 1800, TreatMissingData: notBreaching}

  WorkerAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: "The worker has failed or timed out.", AlarmActions: [!Ref Alarms],
      Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref Worker}],
      Statistic: Sum, Period: 300, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 0, TreatMissingData: notBreaching}

  WebAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {
      AlarmDescription: "Requests are failing.", AlarmActions: [!Ref Alarms],
      Namespace: AWS/Lambda, MetricName: Url5xxCount, Dimensions: [{Name: FunctionName, Value: !Ref Web}],
      Statistic: Sum, Period: 300, EvaluationPeriods: 1, ComparisonOperator: GreaterThanThreshold, Threshold: 5, TreatMissingData: notBreaching}

  # Aurora, without a DatabaseUrl

  DatabasePassword:
    Type: AWS::SecretsManager::Secret
    Condition: Aurora
    Properties:
      Description: The password of Drover's database.
      GenerateSecretString: {PasswordLength: 32, ExcludePunctuation: true}

  Database:
    Type: AWS::RDS::DBCluster
    Condition: Aurora
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      Engine: aurora-postgresql
      EngineVersion: !Ref AuroraVersion
      DatabaseName: drover
      Port: 5432
      MasterUsername: drover
      MasterUserPassword: !Sub "{{resolve:secretsmanager:${DatabasePassword}}}"
      ServerlessV2ScalingConfiguration: {MinCapacity: 0, MaxCapacity: !Ref AuroraMaxCapacity, SecondsUntilAutoPause: 300}
      StorageEncrypted: true
      BackupRetentionPeriod: 7
      DBSubnetGroupName: !Ref DatabaseSubnets
      VpcSecurityGroupIds: [!Ref DatabaseGroup]

  DatabaseInstance:
    Type: AWS::RDS::DBInstance
    Condition: Aurora
    # The functions wait for this through StoreSecret, and cannot start without a way out.
    DependsOn: [PrivateRoute, PrivateRoutesA, PrivateRoutesB]
    Properties: {DBClusterIdentifier: !Ref Database, Engine: aurora-postgresql, DBInstanceClass: db.serverless, PubliclyAccessible: false}

  DatabaseSubnets:
    Type: AWS::RDS::DBSubnetGroup
    Condition: Aurora
    Properties: {DBSubnetGroupDescription: Drover, SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB]}

  DatabaseGroup:
    Type: AWS::EC2::SecurityGroup
    Condition: Aurora
    Properties:
      GroupDescription: Drover database
      VpcId: !Ref Vpc
      SecurityGroupIngress: [{IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: !Ref FunctionGroup}]

  FunctionGroup:
    Type: AWS::EC2::SecurityGroup
    Condition: Aurora
    Properties: {GroupDescription: Drover functions, VpcId: !Ref Vpc}

  # Its network. A function in a VPC reaches GitHub only through NAT.

  Vpc:
    Type: AWS::EC2::VPC
    Condition: Aurora
    Properties: {CidrBlock: 10.87.0.0/16, EnableDnsSupport: true, EnableDnsHostnames: true}

  PublicSubnet:
    Type: AWS::EC2::Subnet
    Condition: Aurora
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.87.0.0/24, AvailabilityZone: !Select [0, !GetAZs ""]}

  PrivateSubnetA:
    Type: AWS::EC2::Subnet
    Condition: Aurora
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.87.1.0/24, AvailabilityZone: !Select [0, !GetAZs ""]}

  PrivateSubnetB:
    Type: AWS::EC2::Subnet
    Condition: Aurora
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.87.2.0/24, AvailabilityZone: !Select [1, !GetAZs ""]}

  Gateway:
    Type: AWS::EC2::InternetGateway
    Condition: Aurora

  GatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Condition: Aurora
    Properties: {VpcId: !Ref Vpc, InternetGatewayId: !Ref Gateway}

  PublicTable:
    Type: AWS::EC2::RouteTable
    Condition: Aurora
    Properties: {VpcId: !Ref Vpc}

  PublicRoute:
    Type: AWS::EC2::Route
    Condition: Aurora
    DependsOn: GatewayAttachment
    Properties: {RouteTableId: !Ref PublicTable, DestinationCidrBlock: 0.0.0.0/0, GatewayId: !Ref Gateway}

  PublicRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: Aurora
    Properties: {SubnetId: !Ref PublicSubnet, RouteTableId: !Ref PublicTable}

  NatAddress:
    Type: AWS::EC2::EIP
    Condition: Aurora
    DependsOn: GatewayAttachment
    Properties: {Domain: vpc}

  Nat:
    Type: AWS::EC2::NatGateway
    Condition: Aurora
    DependsOn: [PublicRoute, PublicRoutes]
    Properties: {AllocationId: !GetAtt NatAddress.AllocationId, SubnetId: !Ref PublicSubnet}

  PrivateTable:
    Type: AWS::EC2::RouteTable
    Condition: Aurora
    Properties: {VpcId: !Ref Vpc}

  PrivateRoute:
    Type: AWS::EC2::Route
    Condition: Aurora
    Properties: {RouteTableId: !Ref PrivateTable, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: !Ref Nat}

  PrivateRoutesA:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: Aurora
    Properties: {SubnetId: !Ref PrivateSubnetA, RouteTableId: !Ref PrivateTable}

  PrivateRoutesB:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: Aurora
    Properties: {SubnetId: !Ref PrivateSubnetB, RouteTableId: !Ref PrivateTable}

Outputs:
  Url:
    Description: The service's address, for runners and browsers.
    Value: !GetAtt WebUrl.FunctionUrl
  SetupLink:
    Description: A command that prints the setup link.
    Value: !Sub echo "${WebUrl.FunctionUrl}setup?key=$(aws secretsmanager get-secret-value --region ${AWS::Region} --secret-id ${SetupSecret} --query SecretString --output text)"
  WorkerName:
    Description: The function that creates and revokes tokens.
    Value: !Ref Worker
  AppSecretArn:
    Description: The secret that holds the App's credentials.
    Value: !Ref AppSecret
  AlarmTopic:
    Description: The SNS topic that alarms go to.
    Value: !Ref Alarms
